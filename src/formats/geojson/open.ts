import { encodingNamed, lenientDecoder, markedEncoding } from '../../io/encoding.js';
import { toUtf8 } from '../../io/streams.js';
import type { LayerReader } from '../format.js';
import { parseRecord } from '../json/line-rows.js';
import { bareLine, openGeoJson } from './read.js';
import { hasLinesName } from './recognise.js';

export const readGeoJson: LayerReader = async (context, file, options) => {
  const { name, plainName, head } = file;
  const isNamedJson = /\.(geo|nd)?json\w*$/i.test(plainName);
  const encoding = encodingNamed(options.encoding ?? (isNamedJson ? undefined : options.assumedEncoding));
  const opening = bareLine(lenientDecoder(markedEncoding(head) ?? encoding)(head));
  const first = parseRecord(bareLine(opening.split('\n', 1)[0]));
  const byLine = hasLinesName(plainName) || (first !== undefined && !('features' in first));
  return [await openGeoJson(context, name, toUtf8(name, file.read(), encoding), byLine)];
};
