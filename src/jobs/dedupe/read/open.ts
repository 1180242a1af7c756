import { usageError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import { roleOf } from '../../../table/heading/named-columns.js';
import { openTable } from '../../../table/open.js';
import { withOwnEncoding } from '../../../table/own-encoding.js';
import type { Source } from '../../../table/plan.js';
import { LAT_NAMES, LON_NAMES } from '../../../table/heading/position-names.js';
import type { Input, Role, TableSpec } from '../../../table/spec.js';
import type { DedupeOptions } from '../specs.js';
import { requireUnit } from './degrees.js';
import type { Fields } from '../options.js';
import type { Rule } from '../join/rule.js';

const OTHER = 'with';

/** The role of each column that the rule reads. */
export function rolesOf(rule: Rule, { on, hasScale, same, like, learn, id }: Fields): Fields {
  return {
    hasScale,
    on: rule.onSphere && on.length === 0 ? ['lon', 'lat'] : on.map(roleOf),
    same: same.map(roleOf),
    like: like.map(roleOf),
    learn: learn.map(roleOf),
    id: id === undefined ? undefined : roleOf(id),
  };
}

/** Each role, with the name that `--map` knows it by. */
function wantedRoles(
  rule: Rule,
  { on, same, like, learn, id }: Fields,
): Map<string, Role & { column: string }> {
  const flagged = (flag: string, columns: string[]): [string, Role & { column: string }][] =>
    columns.map((column, at) => [
      roleOf(column),
      {
        column,
        flag,
        names: [],
        number: flag === '--on',
        axis: flag === '--on' && rule.onSphere ? (['lon', 'lat'] as const)[at] : undefined,
      },
    ]);
  const place = (column: string, names: string[]): [string, Role & { column: string }] => [
    column,
    { column, names, number: true },
  ];
  return new Map([
    ...flagged('--id', id === undefined ? [] : [id]),
    ...flagged('--learn', learn),
    ...flagged('--like', like),
    ...flagged('--same', same),
    ...(rule.onSphere && on.length === 0
      ? [place('lon', LON_NAMES), place('lat', LAT_NAMES)]
      : flagged('--on', on)),
  ]);
}

/** A program's arrays, as rows whose columns are known by number. */
async function* asObjects(rows: Iterable<object> | AsyncIterable<object>): AsyncGenerator<object> {
  for await (const row of rows) yield asObject(row);
}

const asObject = (row: object): object =>
  Array.isArray(row) || ArrayBuffer.isView(row)
    ? Object.fromEntries(Array.from(row as unknown[], (value, at) => [`column_${at + 1}`, value]))
    : row;

function withObjectRows(input: Input): Input {
  if (Array.isArray(input)) return input.map(asObject);
  return typeof input === 'object' && input !== null ? asObjects(input as Iterable<object>) : input;
}

/** The files of the input, and then those of `--with` if there is one. */
export async function openSources(
  run: Run,
  input: Input,
  options: DedupeOptions,
  rule: Rule,
  fields: Fields,
): Promise<Source[][]> {
  const roles = wantedRoles(rule, fields);
  const prefixes = rule.across ? ['', `${OTHER}.`] : [''];
  const given = new Map(
    Object.entries(options.map ?? {}).map(([name, column]) => [name.toLowerCase(), column]),
  );
  const known = prefixes.flatMap((prefix) =>
    [...roles.values()].map(({ column }) => prefix + column.toLowerCase()),
  );
  const unknown = [...given.keys()].find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw usageError(`--map: there is no role "${unknown}". The roles are: ${known.join(', ')}.`);

  const opened: Source[][] = [];
  for (const prefix of prefixes) {
    const map: Record<string, string | number> = {};
    for (const [role, { column, flag }] of roles) {
      const mapped = given.get(prefix + column.toLowerCase()) ?? (flag && column);
      if (mapped !== undefined) map[prefix + role] = mapped;
    }
    const spec: TableSpec = {
      shapes: [{ name: 'records', roles: Object.fromEntries(roles) }],
      prefix: prefix && OTHER,
    };
    const rows = withObjectRows(prefix ? options.with! : input);
    const opening = openTable(run, rows, spec, {
      ...options,
      map,
      encoding: (prefix && options.withEncoding) || options.encoding,
      ...(prefix && { layer: options.withLayer ?? options.layer, layerFlag: '--with-layer' }),
      ...(prefix && { crs: options.withCrs, crsFlag: '--with-crs' }),
      wholeRows: options.emit !== 'pairs' || run.report !== undefined || options.review !== undefined,
    });
    opened.push(await (prefix ? withOwnEncoding('--with-encoding', opening) : opening));
  }
  for (const { plan } of rule.onSphere ? [] : opened.flat())
    requireUnit(plan, fields.on.map(roleOf), fields.hasScale, rule.within);
  const guessed = opened
    .flat()
    .find(({ plan }) => plan.syntax === 'delimited' && plan.dialect.header === undefined);
  if (guessed)
    run.notes.push(
      `The first row of ${guessed.name} was read as a record. If it is a header, give columns by their names.`,
    );
  return opened;
}
