import { usageError } from '../errors.js';
import type { OutputFile } from '../io/output-file.js';
import type { OutputFolder } from '../io/output-folder.js';
import type { SinkContext } from './context.js';
import type { Format } from './format.js';
import { extensionsOf, formatsNamed } from './registry.js';
import { parquetFormat, type Sink } from './sink.js';

// Chooses the writer of a file by its name.

/** Where two formats share an ending, the second is the one for features. */
function outputFormat(name: string, isForFeatures = false): Format | undefined {
  const plain = name.replace(/\.gz$/i, '');
  const format = formatsNamed(plain).at(isForFeatures ? -1 : 0);
  // A workbook with macros has another content type than the one that is written.
  return (plain === name || format?.isText) && !/\.xlsm$/i.test(name) ? format : undefined;
}

const holdsOnlyFeatures = (format?: Format): boolean =>
  format?.writeLayer !== undefined && !format.writeTable && !format.table;

/** Whether an output's name is that of a format which is only for features. */
export const isLayerName = (output: unknown): boolean =>
  typeof output === 'string' && holdsOnlyFeatures(outputFormat(output, true));

function unknownEnding(
  { flag, name }: OutputFile,
  isOffered: (format: Format) => unknown,
  cause = '',
): Error {
  const [texts, others] = [true, false].map((isText) =>
    extensionsOf((format) => isOffered(format) && Boolean(format.isText) === isText).reverse(),
  );
  return usageError(
    `${flag} ${name}: ${cause}end the name in ${texts.join(', ')} (each also with .gz), ${others.slice(0, -1).join(', ')} or ${others.at(-1)}.`,
  );
}

/** The sink of a plain table. */
export function tableSink(context: SinkContext, file: OutputFile, rawText?: boolean): Sink {
  const format = outputFormat(file.name);
  if (format?.writeTable) return format.writeTable(context, file, rawText);
  const cause = holdsOnlyFeatures(format) ? 'this table has no positions, so ' : '';
  throw unknownEnding(file, ({ writeTable }) => writeTable, cause);
}

export const folderSink = ({ engine }: SinkContext, folder: OutputFolder): Sink => ({
  format: parquetFormat,
  write: async (format, rows) =>
    (await import('./parquet/write/parts.js')).writeFolder(engine, folder, { format }, rows),
});

/** What goes to a sink: a table, a table with positions, which may become features, or features. */
export type Contents = 'table' | 'positions' | 'features';

export async function fileSink(
  context: SinkContext,
  file: OutputFile,
  contents: Contents,
  rawText?: boolean,
): Promise<Sink> {
  const format = outputFormat(file.name, contents === 'features');
  if (contents === 'table' || (contents === 'positions' && format?.writeTable))
    return tableSink(context, file, rawText);
  const isOffered = (one: Format): unknown =>
    contents === 'features' ? one.writeLayer : (one.writeTable ?? holdsOnlyFeatures(one));
  if (!format || !isOffered(format)) throw unknownEnding(file, isOffered);
  return (await format.writeLayer!())(context, file, rawText);
}
