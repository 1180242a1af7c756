import { usageError } from '../../errors.js';
import type { InputFile } from '../../io/files.js';
import { readAt } from '../../io/read-at.js';
import type { RemoteFiles } from '../../io/remote.js';

// The inputs that only Spark can read. Each stands as one file among the others.

// eslint-disable-next-line no-control-regex -- what follows the name tells it from text
export const ORC_START = /^ORC[^]{0,16}[\0\x02-\x08]/;

export const isTableName = (path: string): boolean => /^table:/i.test(path);

async function* noBytes(): AsyncGenerator<Uint8Array> {}

export function tableInput(name: string, remote?: RemoteFiles): InputFile {
  if (!remote) throw usageError(`${name}: only Spark can reach its catalogue. Add --engine spark.`);
  const text = name.slice('table:'.length).trim();
  const LEVEL = /`((?:[^`]|``)+)`|([^.`]+)/g;
  if (!/^x(\.x){0,3}$/.test(text.replace(LEVEL, 'x')))
    throw usageError(`${name}: name a table as table:DATABASE.NAME`);
  const levels = Array.from(
    text.matchAll(LEVEL),
    ([, quoted, plain]) => plain ?? quoted.replaceAll('``', '`'),
  );
  return { name, identity: `table:${levels.join('.').toLowerCase()}`, table: { levels }, read: noBytes };
}

function isOrc({ name, size = 0 }: InputFile): boolean {
  const start = Buffer.alloc(20);
  return size > 0 && readAt(name, 0, start) > 0 && ORC_START.test(start.toString('latin1'));
}

/** The ORC files that one path gave become one table. Hive gives them no ending, and leaves some empty. */
export function withOrcJoined(name: string, files: readonly InputFile[]): InputFile[] {
  const filled = files.filter(({ size }) => size !== 0);
  if (filled.length === 0 || !isOrc(filled[0])) return [...files];
  const orc = new Set(filled.filter(isOrc));
  return [{ name, table: { files: [...orc] }, read: noBytes }, ...filled.filter((file) => !orc.has(file))];
}
