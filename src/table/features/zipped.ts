import { inputError } from '../../errors.js';
import { openZip } from '../../io/archives/zip.js';
import { seekable, spool } from '../../io/spool.js';
import { openWktTable, WKT_TABLE } from './wkt-table.js';
import { mapFor } from '../heading/roles.js';
import type { OpenContext } from '../../formats/context.js';
import { openShapefile } from '../../formats/shapefile/read.js';
import { workbookAsTexts } from '../sheets.js';
import { holdsWorkbook } from '../../formats/xlsx/workbook.js';
import { SIDECARS } from '../../formats/features/sidecars.js';
import {
  chooseLayer,
  type Reader,
  type VectorOptions,
  type VectorSource,
} from '../../formats/features/source.js';

async function openSheets(
  context: OpenContext,
  name: string,
  path: string,
  options: VectorOptions,
): Promise<VectorSource[]> {
  const spec = { ...WKT_TABLE, prefix: options.sheetPrefix };
  const texts = await workbookAsTexts(
    context,
    name,
    path,
    { spec, map: mapFor(WKT_TABLE, options.map) },
    { ...options, learnsTypes: true },
  );
  const sources = texts.flatMap((text) => openWktTable(text, {}, options) ?? []);
  if (sources.length > 0) return sources;
  throw inputError(`${name}: the sheet is empty: it has no features. Check the export that made it.`);
}

/** A zipped Shapefile, or a workbook with WKT in one column. */
export const readZip: Reader = async (context, file, options) => {
  const path = await seekable(context, file);
  const zip = await openZip(file.name, path, options.encoding ?? options.assumedEncoding);
  try {
    if (holdsWorkbook(zip.entries)) return await openSheets(context, file.name, path, options);
    const stems = zip.entries
      .filter(({ name }) => /(^|\/)[^./][^/]*\.shp$/i.test(name))
      .map(({ name }) => name.slice(0, -4));
    if (stems.length === 0)
      throw inputError(`${file.name}: there is no Shapefile in it. Unpack files of other formats first.`);
    const short = stems.map((stem) => stem.slice(stem.lastIndexOf('/') + 1));
    const layers = new Set(short).size === short.length ? short : stems;
    const stem = stems[layers.indexOf(chooseLayer(file.name, layers, options))];
    const parts: Record<string, string> = {};
    for (const extension of ['shp', ...SIDECARS]) {
      const entry = zip.entries.find(
        ({ name }) => name.toLowerCase() === `${stem}.${extension}`.toLowerCase(),
      );
      if (entry) parts[extension] = (await spool(context, entry.read())).path;
    }
    return [openShapefile(`${file.name}/${stem}.shp`, parts, options, context.notes)];
  } finally {
    zip.close();
  }
};
