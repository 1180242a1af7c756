import { STATIONS, TAPS } from '../metro/read/tables.js';
import { CAMERAS, readsSpec, SECTIONS } from '../plates/read/tables.js';
import { SETS } from '../setjoin/read/read-sets.js';
import type { Heading, Wanted } from '../../table/heading/header.js';
import type { TableSpec } from '../../table/spec.js';
import { FIXES } from '../traces/read/tables.js';
import { WKT_TABLE } from '../../table/features/wkt-table.js';

/** Something that a table may hold. */
export interface Kind {
  readonly name: string;
  readonly spec: TableSpec;
  /** The words of the command to try, with `FILE` where the file goes. */
  readonly command: (shape: string) => string;
  readonly needsLocalClock?: boolean;
}

/** A table as it would be read for one kind. */
export interface Fit {
  readonly kind: Kind;
  readonly wanted: Wanted;
  readonly heading: Heading;
}

export const FEATURES: Kind = {
  name: 'features',
  spec: WKT_TABLE,
  command: () => 'parcels clip FILE PATCHES -o pieces.gpkg',
};

export const ROADS: Pick<Kind, 'name' | 'command'> = {
  name: 'roads',
  command: () => 'traces match FIXES --roads FILE -o routes.csv',
};

/** Of two that fit a file equally well, the earlier is taken. */
export const KINDS: readonly Kind[] = [
  {
    name: 'metro taps or trips',
    spec: TAPS,
    command: () => 'metro companions FILE -o pairs.csv',
    needsLocalClock: true,
  },
  { name: 'vehicle fixes', spec: FIXES, command: () => 'traces trips FILE --per-trip -o trips.csv' },
  {
    name: 'plate reads',
    spec: readsSpec(false),
    command: (shape) =>
      `plates scan FILE${shape === 'camera' ? ' --cameras CAMERAS' : ''} --cases cases.csv -o conflicts.csv`,
  },
  FEATURES,
  { name: 'sets', spec: SETS, command: () => 'setjoin FILE --threshold 0.8 -o pairs.csv' },
  {
    name: 'road sections',
    spec: SECTIONS,
    command: () => 'plates scan READS --sections FILE -o conflicts.csv',
  },
];

/** Any list of places has the columns of these, so they are taken only where a header has a telling name. */
export const LISTS: readonly (Kind & { readonly telling: RegExp })[] = [
  {
    name: 'cameras',
    spec: CAMERAS,
    telling: /cam|卡口|kk|点位|checkpoint|^i_id$/i,
    command: () => 'plates scan READS --cameras FILE -o conflicts.csv',
  },
  {
    name: 'stations',
    spec: STATIONS,
    telling: /station|站|^sl$/i,
    command: () => 'metro trips TAPS --stations FILE -o trips.csv',
  },
];

/** What finds the rows of every file that some job reads. */
export const ANY_TABLE: TableSpec = {
  shapes: [{ name: 'table', roles: {} }],
  converters: FIXES.converters,
  jsonPaths: [...KINDS, ...LISTS].flatMap(({ spec }) => spec.jsonPaths ?? []),
};
