import * as kinds from '../../command/kinds.js';
import * as shared from '../../command/shared.js';
import { group, option, type OptionsOf, spec } from '../../command/spec.js';
import * as type from '../../command/types.js';

const LIKENESSES: type.OptionType<string | readonly string[] | Record<string, number>> = {
  ...type.words('column=similarity', kinds.string),
  kind: kinds.either(kinds.string, kinds.arrayOf(kinds.string), kinds.recordOf(kinds.number)),
};

export const DEDUPE = spec({
  name: 'dedupe',
  summary: 'near-duplicate records',
  about:
    'Find records that are nearly the same: by a rule that it learns, or by yours: close in numbers or on the map, or alike as text.',
  arguments: [shared.FILES],
  options: {
    ...shared.RUN,
    ...shared.REPORT,
    ...shared.INPUT,
    ...shared.POINTS,
    ...shared.CRS,
    ...shared.NUMBERS,
    ...group('Answer', {
      emit: option(type.choice('what', ['pairs', 'clusters', 'unique', 'merged']), 'what to write', {
        implied: 'pairs',
      }),
      id: option(type.textOrNumber('column'), 'what names a record in pairs, labels and merged rows', {
        defaultText: 'its number from 1',
      }),
      index: option(
        type.choice('name', ['nsksa', 'str']),
        'the tree that finds it, which changes only the time',
        {
          default: 'str',
        },
      ),
      maxPairs: option(type.count(1, Number.MAX_SAFE_INTEGER), 'refuse an answer of more pairs', {
        default: 50_000_000,
      }),
    }),
    ...group('Duplicates', {
      on: option(type.COLUMNS, 'columns of numbers, each perhaps with a scale, as in price:100'),
      within: option(
        type.textOrNumber('distance'),
        'the greatest distance; with a unit (25m), between longitudes and latitudes',
      ),
      same: option(type.COLUMNS, 'columns that must also be equal'),
      like: option(LIKENESSES, 'a column that must also be so similar as text: name=0.8'),
      subspace: option(
        type.number('k'),
        'compare the --on columns in groups of this many, and not all at once',
      ),
      votes: option(
        type.number('h'),
        'two records match if this many of those groups are within the distance',
      ),
      with: option(type.TABLES, 'a second source: report only pairs across the two', {
        placeholder: 'other',
      }),
      oneToOne: option(type.SWITCH, 'with --with, give each record at most one partner, for the best total'),
      withEncoding: shared.OWN_ENCODING,
      withLayer: shared.OWN_LAYER,
      withCrs: shared.OWN_CRS,
    }),
    ...group('Learning', {
      learn: option(type.COLUMNS, 'weigh the agreement of these columns from the data itself'),
      minProbability: option(type.positive(type.SHARE), 'the least probability of a pair', {
        implied: 0.5,
        placeholder: 'p',
      }),
      labels: option(
        type.TABLES,
        'decided pairs, as a,b,match: they train the weights, and stand as decided; repeatable',
      ),
      labelsEncoding: shared.OWN_ENCODING,
      review: option(type.OUTPUT_FILE, 'write the pairs most worth deciding, to be given back as --labels'),
      reviewPairs: option(type.count(1, 100_000), 'how many of those', { implied: 200 }),
      model: option(type.FILE, 'save the weights here as JSON, or if the file exists, apply them'),
    }),
  },
  refuses: { '--to-crs <system>': 'dedupe writes no positions of its own: rows come out as they came in.' },
  columns: { a: 'text', b: 'text', distance: 'decimal' },
  otherColumns:
    ", and with --learn probability. With --emit clusters, the input's and cluster; unique, the input's; merged, the input's and ids",
  reasons: { missing_value: 'A number is missing' },
  memory: 'about 16 bytes a number, spilled to disk past --memory. Clusters also need 12 bytes a row',
  examples: [
    'people.csv --learn name,birth_date,address,phone --id id --emit merged -o clean.csv',
    'places.csv --within 200m --like name=0.5 --id id -o pairs.csv',
    'parts.csv --on "price:100,weight:0.5" --within 1 --emit unique -o clean.csv',
  ],
});

export const GENERATE_POINTS = spec({
  name: 'generate points',
  summary: 'points with planted duplicates',
  about: 'Make up points, some of them altered copies of others, which dedupe --within 1 finds.',
  options: {
    ...shared.TABLE_OUTPUT,
    ...group('Points', {
      records: option(type.count(), 'how many points', { default: 10_000 }),
      dimensions: option(type.count(1, 1024), 'how many columns', { default: 2 }),
      shape: option(type.choice('name', ['clustered', 'uniform']), 'how they lie', { default: 'clustered' }),
      duplicates: option(type.SHARE, 'the share of records that are copies', { default: 0.05 }),
      seed: shared.SEED,
      truth: option(type.OUTPUT_FILE, 'write the row of each original and its copy: a,b'),
    }),
  },
  otherColumns: 'x1, x2 and so on',
  memory: 'none to speak of',
  examples: ['--records 100000 --dimensions 8 -o points.csv'],
});

export interface DedupeOptions extends OptionsOf<typeof DEDUPE.options> {}
export interface GeneratePointsOptions extends OptionsOf<typeof GENERATE_POINTS.options> {}
