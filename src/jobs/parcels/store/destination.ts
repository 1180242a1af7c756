import { createReadStream, statSync } from 'node:fs';
import { access, constants, type FileHandle, open, writeFile } from 'node:fs/promises';
import { inputError, usageError } from '../../../errors.js';
import type { Chunks } from '../../../io/chunks.js';
import type { Run } from '../../../run/run.js';
import { Addition, segmentsToKeep } from './addition.js';
import { FileStore } from './file-store.js';
import { encodeEnd, encodeSegment, END_PLACES, FILE_FORMAT, FIRST_LINE, HEADER_BYTES } from './segment.js';
import type { Destination } from './store.js';

/** Makes all that the file has now count. Each step reaches the disk before the next, in case of a power cut. */
async function markEnd(file: FileHandle): Promise<void> {
  const end = encodeEnd((await file.stat()).size);
  await file.sync();
  for (const place of END_PLACES) {
    await file.write(end, 0, end.length, place);
    await file.sync();
  }
}

async function changing(path: string, change: (file: FileHandle) => Promise<void>): Promise<void> {
  const file = await open(path, 'r+');
  await change(file).finally(() => file.close());
}

const appendSegment = (path: string, end: number, segment: string): Promise<void> =>
  changing(path, async (file) => {
    await file.truncate(end);
    await writeFile(path, createReadStream(segment), { flag: 'a' });
    await markEnd(file);
  });

/** A file with a second name, such as a backup's hard link, must stay as it is under that name. */
const canGrow = (path: string): Promise<boolean> =>
  access(path, constants.W_OK).then(
    () => statSync(path).nlink === 1,
    () => false,
  );

async function* withHeader(segment: Chunks): Chunks {
  yield Buffer.concat([FIRST_LINE], HEADER_BYTES);
  yield* segment;
}

export async function fileDestination(run: Run, path: string): Promise<Destination> {
  const file = run.outputFile('--store', path);
  if (file.isDevice) throw usageError(`--store ${path}: a store must be an ordinary file.`);
  const current = (): FileStore | undefined =>
    statSync(file.target, { throwIfNoEntry: false })?.size ? new FileStore(path) : undefined;
  const [old, isGrowable] = [current(), await canGrow(file.target)];
  run.temp.onRemove(() => old?.close());
  const rule = {
    isUnchanged(): boolean {
      const now = current();
      // Windows does not replace a file that is open.
      for (const store of [old, now]) store?.close();
      return now?.state === old?.state;
    },
    otherwise: inputError(
      `--store ${path}: another load changed the store meanwhile, so this one changed nothing. Run it again.`,
    ),
  };
  file.extendsOld = rule;
  let addition: Addition | undefined;
  return {
    format: FILE_FORMAT,
    facts: old?.facts,
    hold:
      old &&
      ((bytes, isRearranged) =>
        (addition = new Addition(old, isRearranged || !isGrowable ? 0 : segmentsToKeep(old, bytes)))),
    async write(facts, entries) {
      const { features, with_one_code: withOneCode } = run.ledger.counts;
      const written = { features, with_one_code: withOneCode };
      const footer = { ...facts, ...(addition?.links(written) ?? { counts: written }) };
      Object.assign(run.ledger.counts, footer.counts);
      if (addition?.kept) {
        await file.write(encodeSegment(old!.end, footer, entries()), run.signal);
        file.extendsOld = { ...rule, add: (segment) => appendSegment(file.target, old!.end, segment) };
      } else {
        await file.write(withHeader(encodeSegment(HEADER_BYTES, footer, entries())), run.signal);
        await changing(file.draft, markEnd);
      }
    },
  };
}
