import { usageError } from '../errors.js';
import type { OutputFile } from '../io/output-file.js';
import type { SinkContext } from './context.js';
import type { FeatureSink } from './features/sink.js';
import type { Format } from './format.js';
import { extensionsOf, formatNamed } from './registry.js';
import type { Sink } from './sink.js';

// Chooses the writer of a file by its name.

function outputFormat(name: string): Format | undefined {
  const plain = name.replace(/\.gz$/i, '');
  const format = formatNamed(plain);
  // A workbook with macros has another content type than the one that is written.
  return (plain === name || format?.isText) && !/\.xlsm$/i.test(name) ? format : undefined;
}

const holdsOnlyFeatures = (format?: Format): boolean =>
  format?.writeLayer !== undefined && !format.writeTable && !format.table;

export const isGeographic = (name: string): boolean => holdsOnlyFeatures(outputFormat(name));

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

/** `geographic` says that the table has positions, so that a message offers the formats of features too. */
export function fileSink(context: SinkContext, file: OutputFile, rawText = false, geographic = false): Sink {
  const write = outputFormat(file.name)?.writeTable;
  if (write) return write(context, file, rawText);
  throw unknownEnding(
    file,
    (format) => format.writeTable ?? (geographic && holdsOnlyFeatures(format)),
    isGeographic(file.name) ? 'this table has no positions, so ' : '',
  );
}

export async function featureFileSink(
  context: SinkContext,
  file: OutputFile,
  rawText = false,
): Promise<FeatureSink> {
  const load = outputFormat(file.name)?.writeLayer;
  if (!load) throw unknownEnding(file, (format) => format.writeLayer);
  return (await load())(context, file, rawText);
}
