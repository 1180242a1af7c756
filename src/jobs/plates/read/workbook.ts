import { createReadStream } from 'node:fs';
import { usageError } from '../../../errors.js';
import type { OpenContext } from '../../../formats/context.js';
import type { Lines } from '../../../formats/typed-table.js';
import type { Chunks } from '../../../io/chunks.js';
import { openTable } from '../../../table/open.js';
import type { OpenOptions } from '../../../table/plan.js';
import { readsSpec } from './tables.js';

/** A sheet of reads as UTF-8 CSV, for the commands that follow lines. */
export async function* workbookLines(
  context: OpenContext,
  path: string,
  options: OpenOptions & { cameras?: unknown },
): Chunks {
  const [{ content }, other] = await openTable(context, path, readsSpec(options.cameras !== undefined), {
    ...options,
    onOneLine: true,
  });
  if (other) throw usageError('--sheet: a stream is read from one sheet. Run the command once for each.');
  const lines = content as Lines;
  yield* typeof lines === 'function' ? lines() : createReadStream(lines.path);
}
