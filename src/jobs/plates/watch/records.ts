import { inputError } from '../../../errors.js';
import { linesInUtf8 } from '../../../stream/lines.js';
import type { Incoming } from '../../../services/kafka-batches.js';
import type { ListedReject } from '../../../table/rejects.js';
import { printable } from '../../../wording.js';
import { foldPlate, KEY_SEPARATOR, splitKey } from '../read/plate.js';
import type { Partition, Watcher } from './watcher.js';

const [LF, SPACE] = [0x0a, 0x20];

/** Each record as one line of UTF-8. */
export function linesOfRecords(records: readonly Pick<Incoming, 'value'>[], encoding = 'utf-8'): Buffer {
  const lines = Buffer.allocUnsafe(
    records.reduce((length, { value }) => length + (value?.length ?? 0) + 1, 0),
  );
  let end = 0;
  for (const { value } of records) {
    const start = end;
    if (value) lines.set(value, start);
    lines[(end += value?.length ?? 0)] = LF;
    for (let at = lines.indexOf(LF, start); at < end; at = lines.indexOf(LF, at)) lines[at] = SPACE;
    end++;
  }
  return linesInUtf8(lines, encoding);
}

function isKeyedBy({ key }: Incoming, vehicle: string): boolean {
  const text = key?.toString();
  if (text === undefined) return false;
  return (
    (vehicle.startsWith(text) && vehicle[text.length] === KEY_SEPARATOR) ||
    foldPlate(text) === splitKey(vehicle)[0]
  );
}

/**
 * Gives a partition's records to its detector. Rejects have their offsets for lines. Among several partitions,
 * a plate's reads meet only if they are keyed by it.
 */
export function takeRecords(
  watcher: Watcher,
  partition: Partition,
  records: readonly Incoming[],
  needsKeys: boolean,
): { rows: number; rejects: ListedReject[] } {
  const { name, parser, settings } = watcher;
  const { rows, rejects, reads } = parser.parse(linesOfRecords(records, settings.encoding));
  const keyed = reads.filter(({ key, line }) => {
    if (!needsKeys || isKeyedBy(records[line], key)) return true;
    if (settings.unkeyed === 'reject')
      return void rejects.push({ reason: 'unkeyed', line, text: String(records[line].value) });
    throw inputError(
      `${name}, partition ${partition.number}, offset ${records[line].offset}: the read of ${printable(splitKey(key)[0])} is not keyed by its plate, ` +
        'so its conflicts could hide in other partitions. Send reads with plates feed or keyed by plate, or to a topic of one ' +
        'partition. --unkeyed reject sets such reads aside.',
    );
  });
  watcher.add(partition, keyed, (line) => records[line].offset);
  return { rows, rejects: rejects.map((reject) => ({ ...reject, line: records[reject.line].offset })) };
}
