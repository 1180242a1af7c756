import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { extname, parse } from 'node:path';
import { bufferOf, utf8 } from '../../columns/bytes.js';
import { usageError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { toPrj, toWkt } from '../../geo/crs-text.js';
import { codeOf, crsOf, isSameCrs, WGS84 } from '../../geo/crs.js';
import type { DatumShift } from '../../geo/datum-shift.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import type { OutputFile } from '../../io/output-file.js';
import type { SinkContext } from '../context.js';
import { geoPackageDraft } from '../geopackage/draft.js';
import { streamSink, withHeader } from '../sink.js';
import { type FeatureFormat, moveToWgs84, tableFormat } from './encoder.js';
import type { Field, Layer } from './layer.js';

/** Somewhere that features go. */
export interface FeatureSink {
  format(layer: Layer, shift?: DatumShift): FeatureFormat;
  write(format: FeatureFormat, rows: RowChunks): Promise<void>;
}

/** The member of 2008, which GDAL still reads. A null one says that the system is not known. */
function crsMember(crs: Crs | undefined): string {
  if (!crs) return '"crs":null,';
  if (crs.code === WGS84.code || (isSameCrs(crs, WGS84) && (codeOf(crs) ?? WGS84.code) === WGS84.code))
    return '';
  const name = codeOf(crs) ? `urn:ogc:def:crs:EPSG::${codeOf(crs)}` : toWkt(crs);
  return `"crs":${JSON.stringify({ type: 'name', properties: { name } })},`;
}

const SLICE_BYTES = 2 ** 16;

async function* featureCollection({ crs }: Layer, rows: RowChunks): Chunks {
  yield utf8(`{"type":"FeatureCollection",${crsMember(crs)}"features":[`);
  let lead = '\n';
  for await (const chunk of rows) {
    // In slices, since one feature may be very long.
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      const text = bufferOf(chunk).toString('latin1', at, at + SLICE_BYTES);
      const endsLine = text.endsWith('\n');
      yield Buffer.from(lead + (endsLine ? text.slice(0, -1) : text).replaceAll('\n', ',\n'), 'latin1');
      lead = endsLine ? ',\n' : '';
    }
  }
  yield utf8('\n]}\n');
}

const CSV_TYPES: Record<Field['type'], string> = {
  text: 'String',
  list: 'String',
  integer: 'Integer64',
  decimal: 'Real',
  boolean: 'Integer(Boolean)',
  date: 'Date',
};

/** GDAL finds a CSV file's geometry, types and system in two files beside it. */
function tableSink(
  context: SinkContext,
  file: OutputFile,
  syntax: 'csv' | 'tsv',
  guard: boolean,
): FeatureSink {
  const stem = file.name.slice(0, -4);
  const beside = (extension: string): OutputFile => context.outputFile(file.flag, `${stem}.${extension}`);
  const types = /\.csv$/i.test(file.name) && !file.isDevice && !file.isRemote ? beside('csvt') : undefined;
  // A Shapefile of the same name owns that .prj.
  const isShared = types && ['shp', 'SHP'].some((extension) => existsSync(`${stem}.${extension}`));
  const system = types && !isShared ? beside('prj') : undefined;
  return {
    format(layer) {
      const theirs =
        isShared && existsSync(`${stem}.prj`) ? crsOf(readFileSync(`${stem}.prj`, 'utf8')) : undefined;
      if (theirs && !(layer.crs && isSameCrs(theirs, layer.crs)))
        throw usageError(
          `${file.flag} ${file.name}: it would take the coordinate system of ${stem}.shp, which is another. Choose another name.`,
        );
      return { syntax, layer, guard };
    },
    async write(format, rows) {
      await file.write(withHeader(tableFormat(format), rows), context.signal);
      await types?.write([
        utf8(`${[...format.layer.fields.map(({ type }) => CSV_TYPES[type]), 'WKT'].join()}\n`),
      ]);
      if (format.layer.crs) await system?.write([utf8(toPrj(format.layer.crs))]);
      else if (system) system.isObsolete = true;
    },
  };
}

export function workbookSink(context: SinkContext, file: OutputFile): FeatureSink {
  return {
    format: (layer) => ({ syntax: 'csv', layer }),
    async write({ layer: { fields, crs } }, rows) {
      const columns = [...fields, { name: 'geometry', type: 'text' } as const].map(({ name, type }) => ({
        name,
        type: type === 'list' || type === 'boolean' ? 'text' : type,
      }));
      const code = crs && codeOf(crs);
      const noted = { crs: code ? `EPSG:${code}` : crs && toWkt(crs) };
      await (await import('../xlsx/write.js')).writeWorkbook(context, file, columns, rows, noted);
    },
  };
}

type Write = (layer: Layer, rows: RowChunks) => Promise<void>;

function binaryWriter(context: SinkContext, file: OutputFile, extension: string): Write | undefined {
  const { signal } = context;
  const name = parse(file.name).name.replace(/\.shp$/i, '');
  if (extension === '.fgb') {
    return async (layer, rows) => {
      await file.write(
        (await import('../flatgeobuf/write.js')).encodeFlatGeobuf(context, name, layer, rows),
        signal,
      );
    };
  }
  if (extension === '.gpkg') {
    const draft = geoPackageDraft(context, file);
    return async (layer, rows) => {
      const path = await draft();
      await (
        await import('../geopackage/write.js')
      ).writeGeoPackage(context, { path, file: file.name }, name, layer, rows);
      await file.write(createReadStream(path, { highWaterMark: 2 ** 20 }), signal);
    };
  }
  if (extension.endsWith('parquet'))
    return async (layer, rows) =>
      file.write((await import('../geoparquet/write.js')).encodeGeoParquet(file.name, layer, rows), signal);
  if (extension !== '.shp' && extension !== '.zip') return undefined;
  const beside = (part: string): OutputFile =>
    context.outputFile(file.flag, `${file.name.slice(0, -3)}${part}`);
  // An index of the file that is replaced would hide features of the new one.
  const files =
    extension === '.zip'
      ? []
      : ['shx', 'dbf', 'cpg', 'prj', 'qix', 'sbn', 'sbx'].map((part) => [part, beside(part)] as const);
  return async (layer, rows) => {
    const parts = await (
      await import('../shapefile/write.js')
    ).encodeShapefile(context, file.name, layer, rows);
    const named = Object.entries(parts).map(([part, chunks]) => [`${name}.${part}`, chunks] as const);
    if (extension === '.zip')
      return file.write((await import('../../io/archives/zip.js')).zipOf(Object.fromEntries(named)), signal);
    for (const [part, target] of [['shp', file] as const, ...files]) {
      if (part in parts) await target.write(parts[part], signal);
      else target.isObsolete = true;
    }
  };
}

export const wktSink =
  (syntax: 'csv' | 'tsv') =>
  (context: SinkContext, file: OutputFile, rawText = false): FeatureSink =>
    tableSink(context, file, syntax, !rawText);

export const geoJsonSink = (context: SinkContext, file: OutputFile): FeatureSink => ({
  format: (layer) => ({ syntax: 'geojson', layer, lacksM: file.name }),
  write: ({ layer }, rows) => file.write(featureCollection(layer, rows), context.signal),
});

export const geoJsonLinesSink = (context: SinkContext, file: OutputFile): FeatureSink => ({
  format: (layer, shift) => ({
    syntax: 'geojson',
    layer,
    move: moveToWgs84(file.name, layer, shift, context.notes),
    lacksM: file.name,
  }),
  write: (_, rows) => file.write(rows, context.signal),
});

function binarySink(context: SinkContext, file: OutputFile): FeatureSink {
  const extension = extname(file.name.toLowerCase());
  const write = binaryWriter(context, file, extension)!;
  return {
    format: (layer) => ({
      syntax: 'records',
      layer,
      lacksM: extension.endsWith('parquet') ? file.name : undefined,
      has64Bits: extension === '.shp' || extension === '.zip' ? undefined : file.name,
    }),
    write: ({ layer }, rows) => write(layer, rows),
  };
}

export {
  binarySink as flatGeobufSink,
  binarySink as geoPackageSink,
  binarySink as geoParquetSink,
  binarySink as shapefileSink,
};

/** CSV to a stream, which is left open. */
export const featureStreamSink = (
  stream: NodeJS.WritableStream,
  rawText = false,
  signal?: AbortSignal,
): FeatureSink => ({
  format: (layer) => ({ syntax: 'csv', layer, guard: !rawText }),
  write: (format, rows) => streamSink(stream, rawText, signal).write(tableFormat(format), rows),
});
