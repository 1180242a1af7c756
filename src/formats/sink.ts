import { fstatSync, writeFileSync } from 'node:fs';
import { copyOf, utf8 } from '../columns/bytes.js';
import { fileError } from '../errors.js';
import type { DatumShift } from '../geo/datum-shift.js';
import { raceAbort } from '../io/abort.js';
import type { RowChunks } from '../io/chunks.js';
import type { OutputFile } from '../io/output-file.js';
import type { SinkContext, WorkContext } from './context.js';
import { headerLine, type OutputColumn, type RowFormat } from './encode/encoder.js';
import type { FeatureFormat, FeatureRules } from './features/encoder.js';
import type { Layer } from './features/layer.js';
import { parquetOfRows } from './parquet/write/rows.js';
import type { Sheet } from './xlsx/sheet-rows.js';

/** Somewhere that a table goes. A layer of features is a table whose last column is its geometry. */
export interface Sink {
  /** How the rows must be written for this place. */
  format(columns: readonly OutputColumn[], zone?: string): RowFormat;
  /** What else it asks of features. */
  rules?(layer: Layer, shift?: DatumShift): FeatureRules;
  write(format: RowFormat | FeatureFormat, rows: RowChunks): Promise<void>;
  /** In place of `write`, where several tables fit. */
  writeSheets?(sheets: readonly Sheet[]): Promise<void>;
}

/** How the features of a layer must be written for a sink. */
export function featureFormat(sink: Sink, layer: Layer, shift?: DatumShift): FeatureFormat {
  const columns = layer.fields.map(({ name, type }) => ({
    name,
    type: type === 'list' || type === 'boolean' ? 'text' : type,
  }));
  return {
    ...sink.format([...columns, { name: 'geometry', type: 'text' }]),
    layer,
    ...sink.rules?.(layer, shift),
  };
}

/** For rows that the caller reads itself. */
export const NO_SINK: Sink = {
  format: (columns, zone) => ({ syntax: 'jsonl', columns, zone, guard: false }),
  write: () => Promise.resolve(),
};

async function* withHeader(format: RowFormat, rows: RowChunks, bom = false): AsyncGenerator<Uint8Array> {
  // The header waits for the first rows, so that a run which fails before them prints nothing.
  let header: Uint8Array | undefined = utf8(
    (bom && format.syntax !== 'jsonl' ? '\ufeff' : '') + headerLine(format),
  );
  for await (const chunk of rows) {
    if (header) yield header;
    header = undefined;
    yield chunk;
  }
  if (header) yield header;
}

export const textSink =
  (syntax: 'csv' | 'tsv' | 'jsonl') =>
  (context: SinkContext, file: OutputFile, rawText = false): Sink => ({
    format: (columns, zone) => ({ syntax, columns, zone, guard: syntax !== 'jsonl' && !rawText }),
    write: (format, rows) => file.write(withHeader(format, rows, context.bom), context.signal),
  });

export const xlsxSink = (context: WorkContext, file: OutputFile): Sink => ({
  format: (columns, zone) => ({ syntax: 'csv', columns, zone, guard: false }),
  async write(format, rows) {
    const { writeWorkbook } = await import('./xlsx/write.js');
    return writeWorkbook(context, file, [{ name: 'Sheet1', columns: format.columns, rows }], {
      timezone: format.zone,
    });
  },
  writeSheets: async (sheets) => (await import('./xlsx/write.js')).writeWorkbook(context, file, sheets, {}),
});

export const parquetFormat: Sink['format'] = (columns, zone) => ({
  syntax: 'binary',
  columns,
  zone,
  guard: false,
  takesRowGroups: true,
});

export const parquetSink = (context: WorkContext, file: OutputFile): Sink => ({
  format: parquetFormat,
  write: (format, rows) => file.write(parquetOfRows(format, rows), context.signal),
});

export async function writeToStream(stream: NodeJS.WritableStream, chunk: Uint8Array): Promise<void> {
  // Node's own standard output, when it is a file, drops the rest of a write that stops short.
  if (stream === process.stdout && fstatSync(process.stdout.fd).isFile()) {
    try {
      return writeFileSync(process.stdout.fd, chunk);
    } catch (error) {
      throw fileError('The output', error);
    }
  }
  // A failed write is reported to its callback; unheard, the event would end the process.
  const ignore = (): void => {};
  stream.on('error', ignore);
  await new Promise<void>((resolve, reject) => {
    // The caller's own stream may keep what it is given.
    stream.write(stream === process.stdout ? chunk : copyOf(chunk), (error) =>
      error ? reject(fileError('The output', error)) : resolve(),
    );
  });
  stream.off('error', ignore);
}

/** CSV to a stream, which is left open. */
export function streamSink(
  { bom, signal }: SinkContext,
  stream: NodeJS.WritableStream,
  rawText = false,
): Sink {
  return {
    format: (columns, zone) => ({ syntax: 'csv', columns, zone, guard: !rawText }),
    async write(format, rows) {
      for await (const chunk of withHeader(format, rows, bom))
        await raceAbort(writeToStream(stream, chunk), signal);
    },
  };
}
