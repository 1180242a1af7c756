import { createReadStream } from 'node:fs';
import { inputError, usageError } from '../../../errors.js';
import type { OpenContext } from '../../../formats/context.js';
import { isTypedTable } from '../../../formats/typed-table.js';
import type { Chunks } from '../../../io/chunks.js';
import { toUtf8 } from '../../../io/streams.js';
import { openTable } from '../../../table/open.js';
import type { OpenOptions } from '../../../table/plan.js';
import { readsSpec } from './tables.js';

/** A sheet of reads, or the one table in an archive, as UTF-8 text for the commands that follow lines. */
export async function* workbookLines(
  context: OpenContext,
  path: string,
  options: OpenOptions & { cameras?: unknown },
): Chunks {
  const [{ name, content, plan }, other] = await openTable(
    context,
    path,
    readsSpec(options.cameras !== undefined),
    {
      ...options,
      onOneLine: true,
    },
  );
  if (other)
    throw usageError(
      `${path}: a stream is read from one table. Run the command once for each sheet, or unpack the archive.`,
    );
  if (isTypedTable(content))
    throw inputError(`${name}: this is not a stream of lines. Give it to plates scan instead.`);
  yield* toUtf8(
    name,
    typeof content === 'function' ? content() : createReadStream(content.path),
    plan.encoding,
  );
}
