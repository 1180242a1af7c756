import { readGeoJson, writeGeoJson } from '../../../geo/geojson.js';
import type { Box, Geometry } from '../../../geo/geometry.js';
import { type Field, type Value, valueAs } from '../../../formats/features/layer.js';
import { CellSearch, codesOf } from '../quadtree.js';
import { MAX_LEVEL } from '../specs.js';
import type { Place, StoreFacts } from '../store/store.js';

// A feature as a document, and a place as a query. `docs/parcels.md` describes the format.

export const [ORDER, POSITION] = ['citytrace.order', 'citytrace.position'];
const [CELLS, WITHIN] = ['citytrace.cells', 'citytrace.within'];

/**
 * A cell in which most features have one code holds hundreds of them. So a document also has the cells of its
 * own size, down to this many levels deeper, and a search fetches about a tenth as many.
 */
const fineLevel = ({ level }: StoreFacts): number => Math.min(MAX_LEVEL, level + 4);

/** A number that grows with the code, since a server may refuse ranges of text. So many digits of base 5 are exact. */
const positionOf = (code: string): number => parseInt(code.slice(0, 22).padEnd(22, '0'), 5);

const percent = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

/** The servers take a dot for a path, keep names with a leading underscore for themselves, and refuse blank ones. */
export const keyOf = (name: string): string =>
  name.replace(/%(?=[\dA-F]{2})|\.|^[_ \t]|^(?=(geometry|codes|citytrace)$)./g, percent);

const TEXT = { type: 'keyword', ignore_above: 8000, fields: { text: { type: 'text' } } };
const MAPPINGS: Record<Field['type'], object> = {
  text: TEXT,
  list: TEXT,
  // A later load may bring text to any of these, and a mapping cannot be changed.
  boolean: { type: 'keyword', ignore_above: 8000 },
  integer: { type: 'long', ignore_malformed: true },
  decimal: { type: 'double', ignore_malformed: true },
  date: { type: 'date', ignore_malformed: true },
};

const CODES = { type: 'keyword', doc_values: false };
export const OWN_PROPERTIES = {
  codes: { type: 'keyword' },
  geometry: { type: 'object', enabled: false },
  citytrace: {
    properties: { order: { type: 'keyword' }, position: { type: 'long' }, cells: CODES, within: CODES },
  },
};

export const propertiesOf = (fields: readonly Field[]): object =>
  Object.fromEntries(fields.map(({ name, type }) => [keyOf(name), MAPPINGS[type]]));

export interface StoredFeature {
  readonly codes: string[];
  readonly geometry?: Geometry;
  readonly values: Value[];
}

export function documentWriter(
  facts: StoreFacts,
): (id: string, box: Box | null, feature: StoredFeature) => string {
  const keys = facts.fields.map(({ name }) => JSON.stringify(keyOf(name)));
  return (id, box, { codes, geometry, values }) => {
    const cells = box ? codesOf(box, facts.extent, fineLevel(facts)) : [];
    const within = new Set(cells.flatMap((cell) => Array.from(cell, (_, last) => cell.slice(0, last + 1))));
    const attributes = values.map((value, at) =>
      value === null ? '' : `${keys[at]}:${JSON.stringify(value)},`,
    );
    const own = {
      order: `${cells[0] ?? 0} ${id}`,
      position: positionOf(cells[0] ?? ''),
      cells,
      within: [...within],
    };
    return `{${attributes.join('')}"codes":${JSON.stringify(codes)},"geometry":${writeGeoJson(geometry)},"citytrace":${JSON.stringify(own)}}`;
  };
}

export function documentReader({ fields }: StoreFacts): (source: Record<string, unknown>) => StoredFeature {
  const keys = fields.map(({ name }) => keyOf(name));
  return (source) => ({
    codes: (source.codes ?? []) as string[],
    geometry: readGeoJson(source.geometry),
    values: keys.map((key, at) =>
      Object.hasOwn(source, key) ? valueAs(fields[at].type, source[key] as Value) : null,
    ),
  });
}

/** A server may allow as few as 1,024 clauses, and no prefix query; a `terms` query is one clause, of up to 65,536 terms. */
const [TERMS_A_CLAUSE, MOST_TERMS, CELLS_A_BOX] = [4096, 32_768, 24];

function termsOf(field: string, terms: readonly string[]): object[] {
  const clauses = Array.from(
    { length: Math.ceil(terms.length / TERMS_A_CLAUSE) },
    (_, clause) => clause * TERMS_A_CLAUSE,
  );
  return clauses.map((start) => ({ terms: { [field]: terms.slice(start, start + TERMS_A_CLAUSE) } }));
}

export function queryFor(facts: StoreFacts, place?: Place): object {
  // OpenSearch turns a sorted match_all into such a range.
  if (!place) return { exists: { field: POSITION } };
  const search =
    'code' in place
      ? new CellSearch([place.code])
      : CellSearch.of(place.boxes, facts.extent, fineLevel(facts), CELLS_A_BOX);
  const { cells, ancestors } = search.coarsened(MOST_TERMS);
  const should = [...termsOf(WITHIN, cells), ...termsOf('code' in place ? 'codes' : CELLS, [...ancestors])];
  return should.length === 0
    ? { match_none: {} }
    : { bool: { filter: { bool: { should, minimum_should_match: 1 } } } };
}
