import { readFileSync } from 'node:fs';
import { bufferOf, ByteBuffer } from '../../columns/bytes.js';
import { faultOf } from '../../columns/rows.js';
import { cutPieces } from '../../engine/pieces.js';
import { type Field, GEOMETRY_NAMES, type Value } from '../../formats/features/layer.js';
import { appendRecord, splitsOfRecords } from '../../formats/features/records.js';
import { crsBeside } from '../../formats/features/sidecars.js';
import { damaged, type VectorOptions, type VectorSource } from '../../formats/features/source.js';
import type { Text } from '../../formats/source.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf, crsOfCode } from '../../geo/crs.js';
import type { Lines } from '../../formats/typed-table.js';
import type { Chunks } from '../../io/chunks.js';
import { streamAt } from '../../io/read-at.js';
import { mapFor } from '../heading/roles.js';
import { planText, type Source } from '../plan.js';
import { plainReader } from '../reader.js';
import type { TableSpec } from '../spec.js';

export const WKT_TABLE: TableSpec = {
  shapes: [{ name: 'features', roles: { geometry: { names: GEOMETRY_NAMES } } }],
};

const PIECE_BYTES = 2 ** 20;

/** A `.csvt` file gives the columns' types, as GDAL writes it. Without one, all is text. */
function typesIn(csvt: string | undefined, width: number): Field['type'][] {
  const names = csvt === undefined ? [] : readFileSync(csvt, 'utf8').trim().split(/[,;]/);
  return (names.length === width ? names : []).map((name) =>
    /boolean/i.test(name)
      ? 'boolean'
      : /integer/i.test(name)
        ? 'integer'
        : /real/i.test(name)
          ? 'decimal'
          : /date"?$/i.test(name)
            ? 'date'
            : 'text',
  );
}

const wktCell = (wkt: string): { wkt: string } | undefined =>
  wkt === '' ? undefined : { wkt: wkt.replace(/[^\S ]/g, ' ') };

function valueOf(text: string, type: Field['type']): Value {
  if (text === '') return null;
  if (type === 'date') return text.replaceAll('/', '-');
  if (type === 'boolean') return /^(1|t|y)/i.test(text);
  const number = type === 'integer' || type === 'decimal' ? Number(text) : NaN;
  return Number.isFinite(number) && (type === 'decimal' || Number.isSafeInteger(number)) ? number : text;
}

/** Whether the last line has no end, and breaks off inside its geometry. */
function breaksOff(bytes: Uint8Array): boolean {
  const last = bufferOf(bytes).toString('latin1', bytes.lastIndexOf(0x0a) + 1);
  const wkt = /(?:point|string|polygon)[ zm]*\([-+\w\s.,()]*$/i.exec(last)?.[0] ?? '';
  return wkt.split('(').length > wkt.split(')').length;
}

async function* recordsOf(source: Source, columns: { cell: number; type: Field['type'] }[]): Chunks {
  const { plan } = source;
  let [line, first] = [plan.preambleLines + 1, true];
  let carry: Uint8Array | undefined;
  const convert = (bytes: Uint8Array, final: boolean): Uint8Array => {
    const reader = plainReader({ plan, bytes, first, carry, final });
    const { rows } = reader;
    const [geometries, cells] = [
      rows.cells(plan.cells.geometry),
      columns.map(({ cell }) => rows.cells(cell)),
    ];
    const out = new ByteBuffer(bytes.length);
    while (reader.nextWithFaults()) {
      for (let row = 0; row < rows.count; row++) {
        const [fault, number] = [faultOf(rows.flags[row]), line + rows.lines[row]];
        if (fault)
          appendRecord(out, [number], { fault }, [
            rows.string({ starts: rows.rowStarts, ends: rows.rowEnds }, row),
          ]);
        else
          appendRecord(
            out,
            [number],
            wktCell(rows.string(geometries, row)),
            columns.map(({ type }, at) => valueOf(rows.string(cells[at], row), type)),
          );
      }
    }
    [line, first, carry] = [line + rows.lineCount, false, rows.unfinished];
    return out.contents();
  };
  const content = source.content as Lines;
  const chunks = (): Chunks =>
    typeof content === 'function' ? content() : streamAt(content.path, content.size);
  for await (const { content: bytes } of cutPieces({ ...source, content: chunks }, PIECE_BYTES)) {
    if (breaksOff(bytes as Uint8Array)) throw damaged(source.name, 'table');
    yield convert(bytes as Uint8Array, false);
  }
  if (carry) yield convert(new Uint8Array(0), true);
}

/** PostGIS names the system in each geometry. */
function crsStatedIn(geometry = ''): Crs | undefined {
  const inHex = /^01[\da-f]{6}[26ae]0([\da-f]{8})/i.exec(geometry)?.[1];
  const code = inHex ? Buffer.from(inHex, 'hex').readUInt32LE() : Number(/^SRID=(\d+);/i.exec(geometry)?.[1]);
  return code > 0 ? crsOfCode(code) : undefined;
}

/** A table with WKT in one column. Undefined if the file is empty. */
export function openWktTable(
  text: Text,
  sidecars: Record<string, string | undefined>,
  options: VectorOptions,
): VectorSource | undefined {
  const source = planText(
    text,
    { spec: WKT_TABLE, map: mapFor(WKT_TABLE, options.map) },
    { ...options, wholeRows: true, crs: undefined },
  );
  if (!source) return undefined;
  const { header, cells, constants } = source.plan;
  const types =
    text.types?.below(source.plan.preambleLines) ?? typesIn(sidecars.csvt, header.length - constants.length);
  const columns = header
    .map((name, cell) => ({ name, cell, type: types.at(cell) ?? 'text' }))
    .filter(({ cell }) => cell !== cells.geometry);
  return {
    name: text.name,
    fields: columns.map(({ name, type }) => ({ name, type })),
    crs:
      crsBeside(sidecars) ??
      (text.crs === undefined ? undefined : crsOf(text.crs)) ??
      crsStatedIn(source.sample.geometry.find(Boolean)),
    estimatedSize: text.estimatedSize,
    splits: (size) => splitsOfRecords(recordsOf(source, columns), size),
  };
}
