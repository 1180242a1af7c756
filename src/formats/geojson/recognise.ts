const LINES_NAME = /\.(geojson[ls]|geojsonseq|jsonl|ndjson)$/i;

interface Signs {
  readonly name: string;
  readonly start: string;
  readonly wanted: 'table' | 'layer';
}

export const hasLinesName = (name: string): boolean => LINES_NAME.test(name);

/** JSON's own marks are ASCII, so they show in any encoding once UTF-16's zeros are out. */
// eslint-disable-next-line no-control-regex
const OPENING = /^[\xef\xbb\xbf\xfe\xff\0\s\x1e]*(?=[[{])/;

/** Where features are wanted, any JSON is taken for them but rows with WKT. Elsewhere it must say what it is. */
export function isGeoJson({ name, start, wanted }: Signs): boolean {
  const lead = OPENING.exec(start)?.[0];
  if (lead === undefined) return wanted === 'layer' && hasLinesName(name) && start.trim() === '';
  const text = start.slice(lead.length).replaceAll('\0', '');
  if (!/^(\{|\[\s*[{\]])/.test(text) || /^\[?\s*\{[^{]*"(geometry|wkt)"\s*:\s*"/i.test(text)) return false;
  return (
    wanted === 'layer' ||
    /"type"\s*:\s*"FeatureCollection"/.test(text.slice(0, text.indexOf('[') >>> 0)) ||
    (/"type"\s*:\s*"Feature"/.test(text) &&
      /"geometry"\s*:/.test(text) &&
      !/^\{[^[]*"(data|rows|records)"\s*:\s*\[/.test(text))
  );
}

export const isGeoJsonLines = (signs: Signs): boolean => hasLinesName(signs.name) && isGeoJson(signs);
