import { existsSync, readFileSync } from 'node:fs';
import { utf8 } from '../../columns/bytes.js';
import { usageError } from '../../errors.js';
import { toPrj, toWkt } from '../../geo/crs-text.js';
import { codeOf, crsOf, isSameCrs } from '../../geo/crs.js';
import type { OutputFile } from '../../io/output-file.js';
import type { Writer } from '../format.js';
import { textSink, xlsxSink } from '../sink.js';
import type { FeatureFormat } from './encoder.js';
import type { Field } from './layer.js';

// Tables with WKT, and the places where they note their types and their system.

const CSV_TYPES: Record<Field['type'], string> = {
  text: 'String',
  list: 'String',
  integer: 'Integer64',
  decimal: 'Real',
  boolean: 'Integer(Boolean)',
  date: 'Date',
};

/** GDAL finds a CSV file's geometry, types and system in two files beside it. */
export const wktCsvSink: Writer = (context, file, rawText) => {
  const table = textSink('csv')(context, file, rawText);
  if (!/\.csv$/i.test(file.name) || file.isDevice || file.isRemote) return table;
  const stem = file.name.slice(0, -4);
  const beside = (extension: string): OutputFile => context.outputFile(file.flag, `${stem}.${extension}`);
  const types = beside('csvt');
  // A Shapefile of the same name owns that .prj.
  const isShared = ['shp', 'SHP'].some((extension) => existsSync(`${stem}.${extension}`));
  const system = isShared ? undefined : beside('prj');
  return {
    ...table,
    rules({ crs }) {
      const theirs =
        isShared && existsSync(`${stem}.prj`) ? crsOf(readFileSync(`${stem}.prj`, 'utf8')) : undefined;
      if (theirs && !(crs && isSameCrs(theirs, crs)))
        throw usageError(
          `${file.flag} ${file.name}: it would take the coordinate system of ${stem}.shp, which is another. Choose another name.`,
        );
      return {};
    },
    async write(format: FeatureFormat, rows) {
      const { fields, crs } = format.layer;
      await table.write(format, rows);
      await types.write([utf8(`${[...fields.map(({ type }) => CSV_TYPES[type]), 'WKT'].join()}\n`)]);
      if (crs) await system?.write([utf8(toPrj(crs))]);
      else if (system) system.isObsolete = true;
    },
  };
};

export const wktWorkbookSink: Writer = (context, file) => ({
  ...xlsxSink(context, file),
  async write({ columns, layer: { crs } }: FeatureFormat, rows) {
    const code = crs && codeOf(crs);
    const noted = { crs: code ? `EPSG:${code}` : crs && toWkt(crs) };
    await (
      await import('../xlsx/write.js')
    ).writeWorkbook(context, file, [{ name: 'Sheet1', columns, rows }], noted);
  },
});
