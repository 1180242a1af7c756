import { ByteBuffer } from '../../columns/bytes.js';
import { sum } from '../../columns/sort.js';
import { lineTooLong, MAX_LINE_BYTES } from '../../engine/engine.js';
import { inputError } from '../../errors.js';
import { planarArea } from '../../geo/area.js';
import { type Point, pointAt } from '../../geo/curves.js';
import { zoneAt } from '../../geo/gauss-kruger.js';
import { type Geometry, lengthOf, MAX_VERTICES, type Path } from '../../geo/geometry.js';
import type { Chunks } from '../../io/chunks.js';
import { strictDecoder, wrongEncoding } from '../../io/encoding.js';
import { listSome, plural, printable } from '../../wording.js';
import type { Field } from '../features/layer.js';
import { geometryOfPaths } from '../features/paths.js';
import { appendRecord, type GeometryCell } from '../features/records.js';
import { spoolRecords } from '../features/spooled.js';
import type { LayerReader } from '../format.js';
import type { PeekedFile } from '../source.js';
import { encodingOfHeadings } from './recognise.js';
import { systemStated } from './system.js';

// Boundary-point files (界址点): some lines of `key=value`, and then each plot's line, followed by one for each point.

const FIELDS: Field[] = [
  { name: 'hectares', type: 'decimal' },
  ...['number', 'name', 'sheet', 'use', 'class'].map((name) => ({ name, type: 'text' as const })),
];
const KINDS: Partial<Record<string, 'points' | 'lines'>> = { 点: 'points', 线: 'lines' };

interface Plot {
  readonly line: number;
  /** Points, hectares, number, name, kind, sheet, use and class. */
  readonly cells: string[];
  readonly rings: Path[];
  /** The number of the ring that is being read. */
  ring?: string;
  points: number;
  /** The most that any of its coordinates has. */
  decimals: number;
  fault?: string;
}

async function* linesOf(file: PeekedFile, encoding: string): AsyncGenerator<string[]> {
  const decode = strictDecoder(encoding);
  let held = '';
  for await (const chunk of file.read()) {
    const text = decode(chunk, true);
    if (text === undefined) throw wrongEncoding(file.name, encoding);
    // A carriage return at the end may have its line feed in the next chunk.
    const lines = (held + text).split(/\r?\n|\r(?!$)/);
    held = lines.pop()!;
    if (held.length > MAX_LINE_BYTES) throw lineTooLong(file.name);
    yield lines;
  }
  yield [held];
}

const decimalsOf = (number: string): number => /\.(\d*)/.exec(number)?.[1].length ?? 0;

const isClosed = (ring: Path): boolean =>
  ring.length > 6 && String(ring.slice(0, 2)) === String(ring.slice(-2));

/** The northing comes first, but some programs swap them. That shows where one has the digits of the other. */
function pointOf(north: number, east: number): Point {
  const isSwapped = zoneAt(north, east) ?? (north >= 1e5 && north < 1e6 && east > 1.9e6 && east < 6.1e6);
  return isSwapped ? [north, east] : [east, north];
}

/** Undefined for any other line than the first of a plot. A name may have commas of its own. */
function plotCells(line: string): string[] | undefined {
  const cells = line
    .split(line.split(',').length > 4 ? ',' : /[,，\t]/)
    .map((cell) => cell.trim().replace(/[@＠]$/, ''));
  const kind = cells.findIndex((cell, at) => at >= 4 && /^[面线点]$/.test(cell));
  if (kind > 4) return [...cells.slice(0, 3), cells.slice(3, kind).join(), ...cells.slice(kind)];
  return kind === 4 || /[@＠][\s,，]*$/.test(line) ? cells : undefined;
}

function addPoint(plot: Plot, cells: readonly string[]): void {
  // Such as a signature below the last plot. A point that was lost so shows in the count.
  if (!cells.slice(1).some((cell) => Number(cell)) && !/^J\d/i.test(cells[0])) return;
  const [named, north = '', east = ''] = cells.length === 3 ? ['', cells[1], cells[2]] : cells.slice(1);
  const ring = named || (plot.ring ?? '1');
  const point = pointOf(Number(north || NaN), Number(east || NaN));
  if (!point.every(Number.isFinite)) plot.fault = 'bad_points';
  if (++plot.points > MAX_VERTICES) plot.fault = 'too_many_vertices';
  if (plot.fault) return;
  const last = plot.rings.at(-1);
  if (last && ring === plot.ring && !isClosed(last)) last.push(...point);
  // The closing point may be written twice.
  else if (ring !== plot.ring || String(point) !== String(last!.slice(-2))) plot.rings.push([...point]);
  plot.ring = ring;
  plot.decimals = Math.max(plot.decimals, decimalsOf(north), decimalsOf(east));
}

function geometryOfPlot({ cells, rings, points, fault }: Plot): GeometryCell {
  const kind = KINDS[cells[4]] ?? 'polygons';
  const open = kind === 'polygons' ? rings.filter((ring) => !isClosed(ring)) : [];
  // The count may include closing points that are not written. With fewer lines than that, some were lost.
  if (fault ?? Number(cells[0]) > points + open.length) return { fault: fault ?? 'bad_points' };
  for (const ring of open) ring.push(ring[0], ring[1]);
  const paths = rings.flatMap((ring) =>
    kind === 'points'
      ? Array.from({ length: ring.length / 2 }, (_, at) => ring.slice(2 * at, 2 * at + 2))
      : [ring],
  );
  return geometryOfPaths(kind, paths);
}

/** Says how the stated area differs from that of the points, by more than the rounding of both explains. */
function disagreement({ cells, line, decimals }: Plot, { dimension, parts }: Geometry): string | undefined {
  const [stated, measured] = [parseFloat(cells[1]), planarArea(1)(parts) / 1e4];
  const outline = sum(parts.flat().map(lengthOf));
  const slack = 10 ** -Math.max(2, decimalsOf(cells[1])) + (outline * 10 ** -Math.max(2, decimals)) / 2e4;
  if (dimension < 2 || !(stated > 0) || Math.abs(stated - measured) <= slack) return undefined;
  return `${cells[2] || cells[3] || `line ${line}`} (${stated} ha stated, ${measured.toFixed(4)} measured)`;
}

export const readBoundaryPoints: LayerReader = async (context, file) => {
  const { name } = file;
  const [stated, disagreements, out] = [new Map<string, string>(), [] as string[], new ByteBuffer()];
  let [plot, first] = [undefined as Plot | undefined, undefined as Point | undefined];
  let [line, isAmongPlots] = [0, false];

  function endPlot(): void {
    if (!plot) return;
    const [geometry, [, hectares, number, title, , sheet, use, kind]] = [geometryOfPlot(plot), plot.cells];
    if (plot.rings.length > 0) first ??= pointAt(plot.rings[0], 0);
    if (geometry && 'parts' in geometry) {
      if (zoneAt(...pointAt(plot.rings[0], 0))?.number !== zoneAt(...first!)?.number)
        throw inputError(
          `${name}: the plot at line ${plot.line} is in another zone than the first. Keep each zone's plots in a file of their own.`,
        );
      const differs = disagreement(plot, geometry);
      if (differs) disagreements.push(differs);
    }
    const texts = [number, title, sheet, use, kind].map((cell) => cell || null);
    appendRecord(out, [plot.line], geometry, [parseFloat(hectares), ...texts]);
  }

  function take(given: string): void {
    line++;
    const text = given.trim();
    const heading = /^[[【](.*)[\]】]$/.exec(text)?.[1];
    if (heading !== undefined) isAmongPlots = heading === '地块坐标';
    else if (!isAmongPlots) {
      const [key, value = ''] = text.normalize('NFKC').replace(/\s/g, '').split(/[=:]/);
      if (plot && key === '坐标系' && value !== stated.get(key))
        throw inputError(
          `${name}: line ${line} names a second 坐标系. Keep each system's plots in a file of their own.`,
        );
      stated.set(key, value);
    } else if (/[^\s,，]/.test(text)) {
      const cells = plotCells(text);
      if (cells) {
        endPlot();
        plot = { line, cells, rings: [], points: 0, decimals: 0 };
      } else if (plot)
        addPoint(
          plot,
          text.split(/[,，\t]/).map((cell) => cell.trim()),
        );
      else
        throw inputError(
          `${name}: line ${line}, ${printable(text, 60)}, should begin a plot, as in 5,0.25,1,name,面,sheet,use,class,@.`,
        );
    }
  }

  async function* records(): Chunks {
    for await (const lines of linesOf(file, encodingOfHeadings(file.head.toString('latin1'))!)) {
      out.length = 0;
      lines.forEach(take);
      yield out.contents();
    }
    out.length = 0;
    endPlot();
    yield out.contents();
  }

  const { size, splits } = await spoolRecords(context, records());
  if (!plot) throw inputError(`${name}: it has no plot under [地块坐标]. Check the export that made it.`);
  if (disagreements.length > 0)
    context.notes.push(
      `${name}: the stated area disagrees with the points in ${plural(disagreements.length, 'plot')}: ${listSome(disagreements, 5)}. The points were used.`,
    );
  return [
    { name, fields: FIELDS, crs: first && systemStated(name, stated, first), estimatedSize: size, splits },
  ];
};
