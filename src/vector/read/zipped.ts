import { inputError } from '../../errors.js';
import { openZip } from '../../table/zip.js';
import { openShapefile } from './shapefile.js';
import { SIDECARS } from './sidecars.js';
import { chooseLayer, type Reader, seekable, spool } from './source.js';

export const readZippedShapefile: Reader = async (context, file, options) => {
  const zip = await openZip(file.name, await seekable(context, file), options.encoding);
  try {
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
