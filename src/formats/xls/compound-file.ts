// An xls file is a small file system, Microsoft's Compound File: streams in chains of sectors, which a table links.

const HEADER_LIST = { start: 76, length: 109 };
const ENTRY_BYTES = 128;
const [STREAM, ROOT] = [2, 5];
/** Numbers from here on mark the end of a chain, or a sector that is not in use. */
const FIRST_MARK = 0xfffffffa;
/** A shorter stream lies in the small sectors of the root's stream. */
const SMALL_STREAM_BYTES = 4096;
const SMALL_SECTOR_BYTES = 64;

const numbersIn = (bytes: Buffer): number[] =>
  Array.from({ length: bytes.length >> 2 }, (_, at) => bytes.readUInt32LE(4 * at));

function chainFrom(first: number, links: readonly number[]): number[] {
  const chain: number[] = [];
  for (let sector = first; sector < FIRST_MARK; sector = links[sector]) {
    if (chain.push(sector) > links.length || sector >= links.length) throw new RangeError('a broken chain');
  }
  return chain;
}

function joined(area: Buffer, sectorBytes: number, sectors: readonly number[], length?: number): Buffer {
  if (sectors.length * sectorBytes >= area.length + sectorBytes) throw new RangeError('too many sectors');
  const parts = sectors.map((sector) => area.subarray(sector * sectorBytes, (sector + 1) * sectorBytes));
  const bytes = Buffer.concat(parts);
  // Some writers do not fill the file's last sector.
  if (parts.slice(0, -1).some((part) => part.length < sectorBytes) || bytes.length < (length ?? 0))
    throw new RangeError('a sector is missing');
  return bytes.subarray(0, length);
}

/** The streams at the top level, by name in lower case. Throws a RangeError if the file is damaged. */
export function streamsOf(file: Buffer): Map<string, () => Buffer> {
  const sectorBytes = 2 ** file.readUInt16LE(30);
  if (sectorBytes !== 512 && sectorBytes !== 4096) throw new RangeError('an unknown size of sector');
  const area = file.subarray(sectorBytes);
  const linkSectors = numbersIn(file.subarray(HEADER_LIST.start, HEADER_LIST.start + 4 * HEADER_LIST.length));
  for (
    let next = file.readUInt32LE(68), left = file.readUInt32LE(72);
    left > 0 && next < FIRST_MARK;
    left--
  ) {
    const more = numbersIn(joined(area, sectorBytes, [next], sectorBytes));
    next = more.pop()!;
    if (linkSectors.push(...more) > area.length) throw new RangeError('a broken chain');
  }
  const links = numbersIn(joined(area, sectorBytes, linkSectors.slice(0, file.readUInt32LE(44))));
  const large = (first: number, length?: number): Buffer =>
    joined(area, sectorBytes, chainFrom(first, links), length);

  const directory = large(file.readUInt32LE(48));
  const entryAt = (number: number): Buffer =>
    directory.subarray(number * ENTRY_BYTES, (number + 1) * ENTRY_BYTES);
  const contentOf = (entry: Buffer): Buffer => {
    const [first, length] = [entry.readUInt32LE(116), entry.readUInt32LE(120)];
    if (length >= SMALL_STREAM_BYTES || entry[66] === ROOT) return large(first, length);
    const chain = chainFrom(first, numbersIn(large(file.readUInt32LE(60))));
    return joined(contentOf(entryAt(0)), SMALL_SECTOR_BYTES, chain, length);
  };
  if (entryAt(0)[66] !== ROOT) throw new RangeError('no root');
  const streams = new Map<string, () => Buffer>();
  // Siblings form a tree. An embedded workbook lies a level further down, and is not among them.
  const siblings = new Set([entryAt(0).readUInt32LE(76)]);
  for (const number of siblings) {
    if (number >= FIRST_MARK) continue;
    const entry = entryAt(number);
    siblings.add(entry.readUInt32LE(68)).add(entry.readUInt32LE(72));
    const name = entry.toString('utf16le', 0, entry.readUInt16LE(64) - 2).toLowerCase();
    if (entry[66] === STREAM) streams.set(name, () => contentOf(entry));
  }
  return streams;
}
