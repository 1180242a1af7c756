import * as shared from '../../command/shared.js';
import { group, option, type OptionsOf, spec } from '../../command/spec.js';
import * as type from '../../command/types.js';

export const SETJOIN = spec({
  name: 'setjoin',
  summary: 'find similar sets of any kind',
  about: `Find every pair of similar sets, exactly.

The file has one set a line, with white space between tokens; ids are then line
numbers from 1. Or it is a table.`,
  arguments: [{ name: '<file>', help: 'the sets, or - for standard input' }],
  options: {
    ...shared.RUN,
    ...shared.INPUT,
    ...group('Pairs', {
      threshold: option(type.number('t'), 'the least similarity; for overlap, the fewest shared tokens', {
        required: '--threshold is required, as in --threshold 0.8.',
      }),
      measure: option(type.choice('name', ['jaccard', 'cosine', 'dice', 'overlap']), 'the similarity', {
        default: 'jaccard',
      }),
      with: option(type.TABLE, 'join with a second collection; a then comes from the first', {
        placeholder: 'other',
      }),
      withEncoding: shared.OWN_ENCODING,
      suffixFilter: option(type.SWITCH, 'also apply the suffix filter of PPJoin+; the answer is the same', {
        default: false,
      }),
    }),
  },
  roles: 'id and token',
  columns: { a: 'text', b: 'text', similarity: 'decimal' },
  reasons: {
    empty_set: 'A line with no token',
    missing_token: 'No token',
    missing_id: 'No id',
  },
  memory: 'about 25 bytes a token, spilled to disk past --memory',
  examples: ['baskets.txt --threshold 0.8 -o pairs.csv'],
});

export interface SetjoinOptions extends OptionsOf<typeof SETJOIN.options> {}
