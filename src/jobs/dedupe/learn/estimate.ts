import { sum } from '../../../columns/sort.js';
import { BLANK, LEVELS, OTHER_NUMBER, SAME } from './levels.js';
import { type ColumnModel, type Model, MODEL_FORMAT, weightOf } from './model.js';
import { ALIKE, isBorneOut, ownOf, relativesAmong } from './relatives.js';
import { UNSEEN_RECORDS } from './vocabulary.js';

// Learns the model without labels, by expectation and maximisation. All pairs are a mixture of those that match,
// relatives, and strangers. Random pairs show what all are like, and the candidates have nearly all of the first two.

export interface Pattern {
  readonly levels: Int8Array;
  /** How many of all pairs it stands for. */
  readonly count: number;
}

export interface Population {
  readonly columns: readonly (Pick<ColumnModel, 'column' | 'kind' | 'impliedBy'> & { isOwn: boolean })[];
  readonly records: number;
  readonly pairs: number;
  /** By column and level, the counts among `sampled` pairs drawn from all. */
  readonly tallies: readonly Float64Array[];
  readonly sampled: number;
}

/** What is assumed of matches counts as so many of them. */
const ASSUMED_MATCHES = 10;
const FIRST_MATCHES_A_RECORD = 0.2;
/** Of the pairs at any level, at least this share is taken to be chance. */
const LEAST_CHANCE = 0.02;
/** In bits: the most that another house or ordinal number may weigh. */
const OTHER_NUMBER_WEIGHT = -4;
/** So few cannot show that suspected relatives are matches after all. */
const FEW_RECORDS = 200;
const [ROUNDS, SETTLED] = [60, 1e-4];

/** By column and level. */
type Table = Float64Array[];

/** Pairs that are not strangers: first the matches, and then each kind of relatives. */
interface Kind {
  /** The columns in which they are like matches. In those that are neither these nor free, they are like strangers. */
  readonly shared: readonly number[];
  /** How many of all pairs they are. */
  readonly size: number;
  /** The columns in which they have `shares` of their own. */
  readonly free: readonly number[];
  readonly shares?: Table;
}

interface Fit {
  readonly m: Table;
  readonly u: Table;
  readonly kinds: readonly Kind[];
}

const columnsOf = ({ shared, free }: Kind): number[] => [...shared, ...free].sort((a, b) => a - b);

const normalised = (counts: Float64Array): Float64Array => counts.map((count) => count / sum(counts));
const noTallies = ({ columns }: Population): Float64Array[] =>
  columns.map(({ kind }) => new Float64Array(LEVELS[kind].length));

export function addTo(tallies: readonly Float64Array[], levels: Int8Array, count: number): void {
  for (let column = 0; column < tallies.length; column++)
    if (levels[column] !== BLANK) tallies[column][levels[column]] += count;
}

/** A closer level never weighs less than a further one: neighbours that break that share their ratio. */
function keepOrder(kind: ColumnModel['kind'], m: Float64Array, u: Float64Array): void {
  const order = [...m.keys()].filter((level) => kind === 'distance' || level > 3 || level === 0);
  const pools: { levels: number[]; m: number; u: number }[] = [];
  for (const level of order) {
    let pool = { levels: [level], m: m[level], u: u[level] };
    while (pools.length > 0 && pools.at(-1)!.m / pools.at(-1)!.u < pool.m / pool.u) {
      const before = pools.pop()!;
      pool = { levels: [...before.levels, ...pool.levels], m: before.m + pool.m, u: before.u + pool.u };
    }
    pools.push(pool);
  }
  for (const pool of pools) for (const level of pool.levels) m[level] = (u[level] * pool.m) / pool.u;
  if (kind === 'name')
    m[OTHER_NUMBER] = Math.min(m[OTHER_NUMBER], u[OTHER_NUMBER] * 2 ** OTHER_NUMBER_WEIGHT);
}

const assumed = (kind: ColumnModel['kind'], share: 'm' | 'u'): Float64Array =>
  normalised(Float64Array.from(LEVELS[kind], (level) => level[share]));

/** `counts` has the levels of each kind among all pairs. */
function fitOf(population: Population, kinds: readonly Kind[], counts: readonly Table[]): Fit {
  const { columns, tallies, sampled, pairs } = population;
  const own = kinds.length > 1 ? ownOf(columns) : [];
  const u = columns.map(({ kind }, column) => {
    const explained = (level: number): number =>
      sum(kinds.map((kind, at) => (columnsOf(kind).includes(column) ? counts[at][column][level] : 0)));
    return normalised(
      assumed(kind, 'u').map((share, level) => {
        const all = tallies[column][level];
        return (
          Math.max(all - (explained(level) * sampled) / pairs, LEAST_CHANCE * all) + UNSEEN_RECORDS * share
        );
      }),
    );
  });
  // Where only a name can tell a match from a neighbour, the data cannot show how far the names of matches differ.
  const m = columns.map(({ kind }, column) =>
    normalised(
      assumed(kind, 'm').map(
        (share, level) =>
          ASSUMED_MATCHES * share + (String(own) === String(column) ? 0 : counts[0][column][level]),
      ),
    ),
  );
  columns.forEach(({ kind }, column) => keepOrder(kind, m[column], u[column]));
  const sharesOf = (table: Table): Table =>
    table.map((levels, column) => {
      const isAlike = (level: number): boolean =>
        own.includes(column) && LEVELS[columns[column].kind][level].closeness > ALIKE;
      return normalised(
        levels.map(
          (count, level) =>
            (isAlike(level) ? sum(levels) * u[column][level] : count) + ASSUMED_MATCHES * u[column][level],
        ),
      );
    });
  return { m, u, kinds: kinds.map((kind, at) => ({ ...kind, shares: kind.shares && sharesOf(counts[at]) })) };
}

function firstFit(population: Population, matches = FIRST_MATCHES_A_RECORD * population.records): Fit {
  const size = Math.min(population.pairs / 2, Math.max(1, matches));
  const expected = population.columns.map(({ kind }) => assumed(kind, 'm').map((share) => share * size));
  return fitOf(population, [{ shared: [...population.columns.keys()], free: [], size }], [expected]);
}

/** Places near each other share streets, buildings and parts of their names, in every degree. */
const neighboursAmong = ({ columns, pairs, records }: Population): Kind[] =>
  columns.at(-1)!.kind === 'distance'
    ? [{ shared: [], free: [...columns.keys()], size: Math.min(pairs / 10, records) }]
    : [];

/** Halfway between matches and strangers. */
const firstShares = ({ m, u }: Fit): Table =>
  u.map((own, column) => normalised(own.map((share, level) => Math.sqrt(share * m[column][level]))));

/** Each kind's odds against strangers: before any evidence, and for each level. */
function oddsOf({ pairs }: Population, { m, u, kinds }: Fit): { prior: number; ratios: Table }[] {
  const strangers = Math.max(1, pairs - sum(kinds.map(({ size }) => size)));
  return kinds.map(({ shared, free, size, shares }) => ({
    prior: size / strangers,
    ratios: u.map((chance, column) => {
      const own = free.includes(column) ? shares![column] : shared.includes(column) ? m[column] : chance;
      return own.map((share, level) => share / chance[level]);
    }),
  }));
}

/** Gives a pattern's chance of being of each kind. */
function posteriorsOf(population: Population, fit: Fit): (levels: Int8Array) => Float64Array {
  const [kinds, chances] = [oddsOf(population, fit), new Float64Array(fit.kinds.length)];
  return (levels) => {
    let total = 1;
    for (let kind = 0; kind < kinds.length; kind++) {
      const { prior, ratios } = kinds[kind];
      let odds = prior;
      for (let column = 0; column < ratios.length; column++)
        if (levels[column] !== BLANK) odds *= ratios[column][levels[column]];
      total += chances[kind] = odds;
    }
    for (let kind = 0; kind < kinds.length; kind++) chances[kind] /= total;
    return chances;
  };
}

function converge(population: Population, patterns: readonly Pattern[], first: Fit): Fit {
  let fit = first;
  for (let round = 0; round < ROUNDS; round++) {
    const posteriorOf = posteriorsOf(population, fit);
    const [counts, sizes] = [fit.kinds.map(() => noTallies(population)), fit.kinds.map(() => 0.5)];
    for (const { levels, count } of patterns) {
      const chances = posteriorOf(levels);
      for (let kind = 0; kind < sizes.length; kind++) {
        sizes[kind] += count * chances[kind];
        if (chances[kind] > 1e-6) addTo(counts[kind], levels, count * chances[kind]);
      }
    }
    const change = sum(fit.kinds.map(({ size }, kind) => Math.abs(size - sizes[kind]))) / sum(sizes);
    fit = fitOf(
      population,
      fit.kinds.map((kind, at) => ({ ...kind, size: sizes[at] })),
      counts,
    );
    if (change < SETTLED && round > 2) break;
  }
  return fit;
}

function modelOf(population: Population, fit: Fit): Model {
  const { columns, pairs, records } = population;
  const [matches, ...others] = oddsOf(population, fit);
  return {
    format: MODEL_FORMAT,
    prior: Math.log2(matches.prior),
    pairsPerRecord: pairs / records,
    columns: columns.map(({ column, kind, impliedBy }, at) => ({
      column,
      kind,
      impliedBy,
      rarity: kind === 'distance' ? 0 : 1,
      levels: LEVELS[kind].map(({ name }, level) => ({
        level: name,
        m: fit.m[at][level],
        u: fit.u[at][level],
        weight: Math.log2(matches.ratios[at][level]),
      })),
    })),
    caution: 1,
    relatives: others.map(({ prior, ratios }, kind) => ({
      prior: Math.log2(prior),
      weights: Object.fromEntries(
        columnsOf(fit.kinds[kind + 1]).map((at) => [columns[at].column, Array.from(ratios[at], Math.log2)]),
      ),
    })),
  };
}

/** From the random pairs alone. It is good enough to tell which candidates are worth learning from. */
export const firstModel = (population: Population): Model => modelOf(population, firstFit(population));

/** One column cannot show whether equal values are chance. So they are taken to match, and the rest follows from their number. */
function loneColumnModel(population: Population): Model {
  const { columns, tallies, pairs, sampled } = population;
  const equal = (tallies[0][SAME] * pairs) / Math.max(1, sampled);
  const model = modelOf(population, firstFit(population, equal / assumed(columns[0].kind, 'm')[SAME]));
  const levels = model.columns[0].levels.map((one, level) =>
    level === SAME ? { ...one, weight: weightOf(1 - LEAST_CHANCE) - model.prior } : one,
  );
  return { ...model, columns: [{ ...model.columns[0], rarity: 0, levels }] };
}

export function estimate(given: Population, patterns: readonly Pattern[]): Model {
  // A level that random pairs hardly met is at least as common as the candidates show.
  const seen = noTallies(given);
  for (const { levels, count } of patterns) addTo(seen, levels, (count * given.sampled) / given.pairs);
  const population = {
    ...given,
    tallies: given.tallies.map((own, column) =>
      own.map((count, level) => Math.max(count, seen[column][level])),
    ),
  };
  if (given.columns.length === 1) return loneColumnModel(population);
  const first = firstFit(population);
  const [asMatch, neighbours] = [posteriorsOf(population, first), neighboursAmong(population)];
  let relatives =
    neighbours.length > 0 ? [] : relativesAmong(given.columns, patterns, (levels) => asMatch(levels)[0]);
  for (;;) {
    const fit = converge(population, patterns, {
      ...first,
      kinds: [
        ...first.kinds,
        ...[...neighbours, ...relatives].map((kind) => ({ ...kind, shares: firstShares(first) })),
      ],
    });
    const posteriorOf = posteriorsOf(population, fit);
    const kept = relatives.filter((one) => isBorneOut(one, (levels) => posteriorOf(levels)[0]));
    if (kept.length === relatives.length || given.records < FEW_RECORDS) return modelOf(population, fit);
    relatives = kept;
  }
}
