// Writes the least that makes an Excel 97 workbook.

const u16 = (...values) => Buffer.from(Uint16Array.from(values).buffer);
const u32 = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const double = (value) => Buffer.from(Float64Array.of(value).buffer);
const wide = (text) => Buffer.concat([Buffer.of(1), Buffer.from(text, 'utf16le')]);

export function record(type, ...parts) {
  const data = Buffer.concat(parts);
  return Buffer.concat([u16(type, data.length), data]);
}

/** Each text is cut after its first character, and goes on in a continuation, in one byte a character if it can. */
function sharedStrings(texts) {
  const parts = [[u32(texts.length, texts.length)]];
  for (const text of texts) {
    parts.at(-1).push(u16(text.length), wide(text.slice(0, 1)));
    const rest = text.slice(1);
    if (rest) parts.push([/[^ -\xff]/.test(rest) ? wide(rest) : Buffer.from(`\0${rest}`, 'latin1')]);
  }
  return parts.map((part, at) => record(at === 0 ? 0xfc : 0x3c, ...part));
}

const padded = (bytes, unit) => Buffer.concat([bytes], unit * Math.ceil(bytes.length / unit));
const [END, FREE] = [0xfffffffe, 0xffffffff];
const chain = (first, length) => Array.from({ length }, (_, at) => (at + 1 < length ? first + at + 1 : END));

/** A compound file with one stream of under 60 KB. */
export function compoundFile(name, stream) {
  const isSmall = stream.length < 4096;
  const entry = (text, type, child, first, length) => {
    const bytes = Buffer.concat([Buffer.from(text, 'utf16le')], 128);
    Buffer.concat([u16(2 * text.length + 2, type), u32(FREE, FREE, child)]).copy(bytes, 64);
    u32(first, length).copy(bytes, 116);
    return bytes;
  };
  const data = padded(stream, 512);
  const header = Buffer.alloc(512, 0xff).fill(0, 0, 80);
  Buffer.from('d0cf11e0a1b11ae1', 'hex').copy(header);
  u16(0x3e, 3, 0xfffe, 9, 6).copy(header, 24);
  u32(1, 1, 0, 4096, 2, 1, END).copy(header, 44);
  const root = entry('Root Entry', 5, 1, isSmall ? 3 : END, isSmall ? data.length : 0);
  const sectors = [
    u32(0xfffffffd, END, END, ...chain(3, data.length / 512)),
    Buffer.concat([root, entry(name, 2, FREE, isSmall ? 0 : 3, stream.length)]),
    u32(...chain(0, isSmall ? data.length / 64 : 1)),
  ];
  return Buffer.concat([header, ...sectors.map((bytes) => padded(bytes, 512)), data]);
}

/** Takes sheets as `workbookWith` does. A cell `{ type, data }` is a record as it is, after its place and format. */
export function xlsWith(sheets, { hidden = [], date1904 = false, merges = [], more = [] } = {}) {
  const [strings, formats] = [new Map(), new Map([[0, 0]])];
  const numberIn = (map, key) => map.get(key) ?? map.set(key, map.size).size - 1;
  const cellRecords = (cell, row, column) => {
    if (cell === '' || cell === undefined) return [];
    const place = u16(row, column, numberIn(formats, cell.format ?? 0));
    if (typeof cell === 'string') return [record(0xfd, place, u32(numberIn(strings, cell)))];
    if (cell.type) return [record(cell.type, place, cell.data), ...(cell.after ?? [])];
    return [record(0x203, place, double(cell.value ?? cell))];
  };
  const start = (kind) => record(0x809, u16(0x600, kind), Buffer.alloc(12));
  const bodies = Object.values(sheets).map((rows) =>
    Buffer.concat([
      start(0x10),
      ...rows.flatMap((cells, row) => cells.flatMap((cell, column) => cellRecords(cell, row, column))),
      record(0xe5, u16(merges.length, ...merges.flat())),
      record(0x0a),
    ]),
  );
  const globals = (offset) =>
    Buffer.concat([
      start(5),
      ...more,
      record(0x22, u16(Number(date1904))),
      ...[...formats].flatMap(([format, at]) => [
        ...(typeof format === 'string' ? [record(0x41e, u16(200 + at, format.length), wide(format))] : []),
        record(0xe0, u16(0, typeof format === 'string' ? 200 + at : format), Buffer.alloc(16)),
      ]),
      ...Object.keys(sheets).map((name, at) => {
        const place = u32(offset + Buffer.concat(bodies.slice(0, at)).length);
        return record(0x85, place, Buffer.of(Number(hidden.includes(name)), 0, name.length), wide(name));
      }),
      ...sharedStrings([...strings.keys()]),
      record(0x0a),
    ]);
  return compoundFile('Workbook', Buffer.concat([globals(globals(0).length), ...bodies]));
}
