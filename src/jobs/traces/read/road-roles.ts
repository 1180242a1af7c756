import { inputError } from '../../../errors.js';
import { fieldNamed, type Value } from '../../../formats/features/layer.js';
import { isClosedKind, isOpenToCars, oneWayOf } from '../../../formats/osm/driving.js';
import { BACKWARD, FORWARD } from '../../../geo/roads/lines.js';
import type { SideLayer } from '../../../table/features/side-layer.js';
import { mapFor, type RoleMap } from '../../../table/heading/roles.js';
import type { TableSpec } from '../../../table/spec.js';
import { withoutZeroFraction } from '../../../table/values/ids.js';
import { listSome, printable } from '../../../wording.js';

const ROLES = {
  road: {
    names: [
      ...[
        'road',
        'road_id',
        'link_id',
        'edge_id',
        'segment_id',
        'way_id',
        '道路编号',
        '路段编号',
        '道路id',
        '路段id',
      ],
      ...['id', 'osm_id', 'osmid', 'fid', 'objectid', 'gid', '编号'],
    ],
  },
  oneway: { names: ['oneway', 'is_oneway', '单行', '单行道', '单向', '是否单行'] },
};

export const ROAD_ROLES: TableSpec = { prefix: 'roads', shapes: [{ name: 'roads', roles: ROLES }] };

/** Each is the number of an attribute, or -1. */
export interface RoadFields {
  readonly road: number;
  readonly oneway: number;
  /** OpenStreetMap's kind of way, as its exports name it. An extract has been judged by all its tags. */
  readonly kind: number;
  /** Its further tags, as GDAL exports them. */
  readonly tags: number;
}

export function roadFieldsOf({ fields, sources, isNetwork }: SideLayer, map?: RoleMap): RoadFields {
  const firstOf = (names: readonly string[]): number =>
    names.map((name) => fieldNamed(fields, name)).find((at) => at >= 0) ?? -1;
  const [road, oneway] = Object.entries(ROLES).map(([role, { names }]) => {
    const given = mapFor(ROAD_ROLES, map)[role] as string | number | undefined;
    const field = firstOf(
      given === undefined ? names : [String(given), fields[Number(given) - 1]?.name ?? ''],
    );
    if (given === undefined || field >= 0) return field;
    const known = listSome(
      fields.map(({ name }) => name),
      40,
    );
    throw inputError(
      `${sources[0].name}: there is no attribute "${given}" for roads.${role}. Give one of: ${known}`,
    );
  });
  return {
    road,
    oneway,
    kind: isNetwork ? -1 : firstOf(['highway', 'fclass']),
    tags: firstOf(['other_tags']),
  };
}

/** A feature's word for `oneway`, or undefined if it is closed to cars. */
export function onewayOf(values: readonly Value[], { oneway, kind, tags }: RoadFields): string | undefined {
  if (tags < 0 || kind < 0)
    return isClosedKind(String(values[kind])) ? undefined : String(values[oneway] ?? '');
  const pairs = String(values[tags]).matchAll(/"([^"]*)"=>"([^"]*)"/g);
  const all = new Map(Array.from(pairs, ([, key, value]) => [key, value])).set(
    'highway',
    String(values[kind]),
  );
  if (values[oneway]) all.set('oneway', String(values[oneway]));
  return isOpenToCars(all) ? oneWayOf(all) : undefined;
}

const BOTH = FORWARD | BACKWARD;

const WORDS: [RegExp, number][] = [
  [/^(yes|y|true|1|ft|forward|是|单行|单向|正向)$/, FORWARD],
  [/^(-1|tf|reverse|backward|反向|逆向)$/, BACKWARD],
  [/^(|no|n|false|0|b|both|null|none|nan|na|n\/a|reversible|alternating|否|双向|双行)$/, BOTH],
];

/** What each word in the column `oneway` allows. */
export function waysOfWords(
  { fields, sources }: SideLayer,
  { oneway }: RoadFields,
  words: ReadonlySet<string>,
): Map<string, number> {
  const fold = (word: string): string => withoutZeroFraction(word.trim()).toLowerCase();
  const folded = [...words].map(fold);
  const waysOf = (written: string): number => {
    const word = fold(written);
    // Geofabrik's Shapefiles have B for both, F for forward and T for backward. Without a B, these may be false and true.
    if (folded.includes('b') && /^[ft]$/.test(word)) return word === 'f' ? FORWARD : BACKWARD;
    // Beside Esri's FT and TF, N is a closed road.
    if (word === 'n' && folded.some((other) => /^(ft|tf)$/.test(other))) return 0;
    const ways = WORDS.find(([spellings]) => spellings.test(word))?.[1];
    if (ways !== undefined) return ways;
    throw inputError(
      `${sources[0].name}: cannot tell which way "${printable(written, 40)}" in "${fields[oneway].name}" lets traffic go. ` +
        'Write yes, no or -1 (against the line), or name another attribute with --map roads.oneway=COLUMN',
    );
  };
  return new Map([...words].map((word) => [word, waysOf(word)]));
}
