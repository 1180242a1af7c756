import { copyBytes, utf8, viewOf } from '../../columns/bytes.js';
import type { Field } from '../features/layer.js';
import { LEAD_BYTES, NULL, NUMBER, RecordReader, TEXT, TRUE } from '../features/records.js';
import { type TableWriter, varintBytes, writeVarint } from './table-writer.js';

/** SQLite's serial types. From `BLOB` on, they also tell the length. */
const [NOTHING, INT16, INT32, INT64, REAL, ZERO, ONE, BLOB, STRING] = [0, 2, 4, 6, 7, 8, 9, 12, 13];
const BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];

/** `GP`, version 1, little-endian and no envelope. The system's number and the WKB follow. */
const GEOMETRY_START = 0x47500001;
const GEOMETRY_HEAD_BYTES = 8;

/** Turns records into a layer's rows: the serial type of each cell, and then their bytes. */
export class RowWriter {
  /** As bits, 1 for Z and 2 for M: what some geometry has, and what all have. */
  some = 0;
  all = 3;
  private readonly areIntegers: boolean[];
  private readonly areTexts: boolean[];
  private readonly serials: Int32Array;

  constructor(
    private readonly table: TableWriter,
    fields: readonly Field[],
    private readonly system: number,
  ) {
    this.areIntegers = fields.map(({ type }) => type === 'integer');
    this.areTexts = fields.map(({ type }) => type === 'text' || type === 'list');
    this.serials = new Int32Array(fields.length);
  }

  addAll(records: Uint8Array): void {
    for (const record = new RecordReader(records); record.next();) this.add(record);
  }

  private serialOf(record: RecordReader, at: number, column: number): number {
    const tag = record.bytes[at];
    if (tag === NULL) return NOTHING;
    if (this.areIntegers[column]) {
      const size = tag === NUMBER ? Math.abs(record.view.getFloat64(at + 1, true)) : Infinity;
      return size < 2 ** 15 ? INT16 : size < 2 ** 31 ? INT32 : INT64;
    }
    if (tag === TEXT) return STRING + 2 * record.view.getInt32(at + 1, true);
    if (tag > TEXT || this.areTexts[column])
      return STRING + 2 * Buffer.byteLength(String(record.valueAt(at)));
    return tag === NUMBER ? REAL : tag === TRUE ? ONE : ZERO;
  }

  private add(record: RecordReader): void {
    const { table, serials } = this;
    const { bytes, view: cells, geometryAt, valuesAt, wkbType } = record;
    const blobBytes = wkbType > 0 ? GEOMETRY_HEAD_BYTES + valuesAt - geometryAt - LEAD_BYTES : 0;
    const blob = wkbType > 0 ? BLOB + 2 * blobBytes : NOTHING;
    let header = 1 + varintBytes(blob);
    let body = blobBytes;
    for (let column = 0, at = valuesAt; column < serials.length; column++, at = record.after(at)) {
      const serial = (serials[column] = this.serialOf(record, at, column));
      header += varintBytes(serial);
      body += serial < BLOB ? BYTES[serial] : (serial - BLOB) >> 1;
    }
    // The header's length counts itself.
    header += varintBytes(header + varintBytes(header));

    const start = table.beginRow(header + body);
    const view = table.target;
    // The key is the row's number, which its cell does not repeat.
    let entry = writeVarint(view, writeVarint(view, writeVarint(view, start, header), NOTHING), blob);
    let to = start + header;
    if (wkbType > 0) {
      view.setInt32(to, GEOMETRY_START);
      view.setInt32(to + 4, this.system, true);
      copyBytes(
        cells,
        geometryAt + LEAD_BYTES,
        blobBytes - GEOMETRY_HEAD_BYTES,
        view,
        to + GEOMETRY_HEAD_BYTES,
      );
      to += blobBytes;
      this.some |= wkbType / 1000;
      this.all &= wkbType / 1000;
    }
    for (let column = 0, at = valuesAt; column < serials.length; column++, at = record.after(at)) {
      const serial = serials[column];
      const length = serial < BLOB ? BYTES[serial] : (serial - BLOB) >> 1;
      entry = writeVarint(view, entry, serial);
      if (serial >= BLOB) {
        if (bytes[at] === TEXT) copyBytes(cells, at + LEAD_BYTES, length, view, to);
        else copyBytes(viewOf(utf8(String(record.valueAt(at)))), 0, length, view, to);
      } else if (serial === REAL) view.setFloat64(to, cells.getFloat64(at + 1, true));
      else if (serial === INT16) view.setInt16(to, cells.getFloat64(at + 1, true));
      else if (serial === INT32) view.setInt32(to, cells.getFloat64(at + 1, true));
      else if (serial === INT64) view.setBigInt64(to, BigInt(record.valueAt(at) as number | string));
      to += length;
    }
    table.endRow();
  }
}
