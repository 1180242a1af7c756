import { utf8 } from '../../columns/bytes.js';
import { sum } from '../../columns/sort.js';
import { inputError, usageError } from '../../errors.js';
import { planarArea } from '../../geo/area.js';
import type { Crs } from '../../geo/crs-plain.js';
import { codeOf, crsOfCode, degreesIn, nameOf, projectionOf } from '../../geo/crs.js';
import type { DatumShift } from '../../geo/datum-shift.js';
import { codeOfZone, zoneNumbered, zoneOfCode, type ZoneSystem } from '../../geo/gauss-kruger.js';
import { type Geometry, oriented, type Path, reversed } from '../../geo/geometry.js';
import {
  describeReprojection,
  planReprojection,
  reproject,
  type Reprojection,
} from '../../geo/reprojection.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import { listSome } from '../../wording.js';
import { fieldNamed, type Layer, type Value } from '../features/layer.js';
import { layerSink } from '../features/positions.js';
import { recordsIn } from '../features/records.js';
import type { Writer } from '../format.js';
import { linesOfSystem } from './system.js';

const DECIMALS = 4;
const KINDS = ['点', '线', '面'];

/** The attributes that fill a plot's number, name, sheet, use and class. The first that a layer has is taken. */
const SOURCES = [
  ['number', 'DKBH', '地块编号', 'patch', 'JCBH', 'BSM', 'id'],
  ['name', 'DKMC', '地块名称', 'layer'],
  ['sheet', 'TFH', '图幅号'],
  ['use', 'DKYT', '地块用途'],
  ['class', 'DLBM', '地类编码', 'DLMC', '地类名称'],
];

/** The format has no quoting, so what would end a cell or a plot's line gives way to its like. */
const cellOf = (value: Value | undefined): string =>
  String(value ?? '')
    .replaceAll(',', '，')
    .replace(/\p{Cc}/gu, ' ');

const rounded = (path: Path): Path => path.map((value) => Number(value.toFixed(DECIMALS)));

/** Shells run clockwise, as surveyors number them. A ring ends with its first point again, under the same name. */
function plotText({ dimension, parts }: Geometry, cells: string[]): string {
  const plain = parts.map((part) => (dimension === 2 ? oriented(part).map(reversed) : part).map(rounded));
  const [rings, [number, name, ...rest]] = [plain.flat(), cells];
  const hectares = dimension === 2 ? planarArea(1)(plain) / 1e4 : 0;
  const count = sum(rings.map(({ length }) => length / 2));
  let text = `${[count, hectares.toFixed(4), number, name, KINDS[dimension], ...rest].join()},@\r\n`;
  let named = 0;
  rings.forEach((ring, place) => {
    const first = named + 1;
    for (let at = 0; at < ring.length; at += 2) {
      const point = dimension === 2 && at === ring.length - 2 ? first : ++named;
      text += `J${point},${place + 1},${ring[at + 1].toFixed(DECIMALS)},${ring[at].toFixed(DECIMALS)}\r\n`;
    }
  });
  return text;
}

const headerOf = (zone: ZoneSystem): string =>
  [
    '[属性描述]',
    ...linesOfSystem(zone),
    `精度=${1 / 10 ** DECIMALS}`,
    '转换参数=,,,,,,',
    '[地块坐标]',
    '',
  ].join('\r\n');

const zoneOf = (crs?: Crs): ZoneSystem | undefined => crs && zoneOfCode(codeOf(crs) ?? 0);

export const boundaryPointsSink: Writer = ({ notes, signal }, file) => {
  let shift: DatumShift | undefined;
  const needsZone = (cause: string): Error =>
    usageError(
      `${file.name}: a boundary-point file is in one of China's Gauss-Krüger zones, and ${cause}. Write a .gpkg or .csv file.`,
    );

  /** Features in another system go to the 3° zone of CGCS2000 in which the first of them lies. */
  function zoneFor(crs: Crs, { parts }: Geometry): [ZoneSystem, Reprojection] {
    const [longitude] = degreesIn(projectionOf(crs)!)(parts[0][0].slice(0, 2));
    const found = zoneNumbered(Math.round(longitude / 3));
    if (found?.width !== 3) throw needsZone('these features lie in none');
    const zone: ZoneSystem = { ...found, datum: 'CGCS2000', isPrefixed: true };
    const move = planReprojection(file.name, crs, crsOfCode(codeOfZone(zone))!, shift);
    notes.push(`${describeReprojection(move)} --to-crs names another zone.`);
    return [zone, move];
  }

  async function* plots({ fields, crs }: Layer, rows: RowChunks): Chunks {
    const sources = SOURCES.map((names) =>
      names.map((name) => fieldNamed(fields, name)).find((at) => at >= 0),
    );
    let [zone, move, count] = [zoneOf(crs), undefined as Reprojection | undefined, 0];
    for await (const chunk of rows) {
      let text = '';
      for (const record of recordsIn(chunk)) {
        const [geometry, values] = [record.geometry(), record.values()];
        if (!geometry || geometry.zm)
          throw inputError(
            `${file.name}: this format cannot hold ${geometry ? 'Z or M. Add --drop-z and --drop-m, or write' : 'a feature with no geometry. Write'} a .gpkg file.`,
          );
        if (!zone) [zone, move] = zoneFor(crs!, geometry);
        if (count++ === 0) text = headerOf(zone);
        const cells = sources.map((field) => cellOf(values[field!]));
        text += plotText(
          move ? reproject(move, geometry) : geometry,
          cells.with(0, cells[0] || String(count)),
        );
      }
      yield utf8(text);
    }
    if (count === 0) yield utf8(zone ? headerOf(zone) : '[地块坐标]\r\n');
    const left = fields.filter(({ name }, at) => !sources.includes(at) && name !== 'hectares');
    if (left.length > 0)
      notes.push(
        `A boundary-point file has no place for ${listSome(left.map(({ name }) => name))}. Its areas are planar.`,
      );
  }

  return layerSink(
    ({ crs, isCrsChosen }, given) => {
      shift = given;
      if (!projectionOf(crs)) throw needsZone('these features are not placed on the Earth');
      if (isCrsChosen && !zoneOf(crs)) throw needsZone(`--to-crs names ${nameOf(crs!)}`);
      return {};
    },
    (layer, rows) => file.write(plots(layer, rows), signal),
  );
};
