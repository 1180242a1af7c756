import * as shared from '../../command/shared.js';
import { group, option, type OptionsOf, spec } from '../../command/spec.js';
import * as type from '../../command/types.js';

export const DEMO = spec({
  name: 'demo',
  summary: 'make a small city, and run the jobs on it',
  about: 'Make a small city, run the jobs on it, and write their reports.',
  options: group('Output', {
    ...shared.CONTROL,
    output: option(type.FOLDER, 'where to write', { short: 'o', default: 'citytrace-demo' }),
  }),
  examples: ['-o city'],
});

export interface DemoOptions extends OptionsOf<typeof DEMO.options> {}
