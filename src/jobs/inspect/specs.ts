import * as shared from '../../command/shared.js';
import { group, option, type OptionsOf, spec } from '../../command/spec.js';
import * as type from '../../command/types.js';
import { METRO_TRIPS } from '../metro/specs.js';
import { PLATES_SCAN } from '../plates/specs.js';
import { TRACES_TRIPS } from '../traces/specs.js';

const LAYOUTS = [METRO_TRIPS, TRACES_TRIPS, PLATES_SCAN].flatMap(({ options }) => options.layout.choices!);

export const INSPECT = spec({
  name: 'inspect',
  summary: 'how a file will be read, and what to try on it',
  about: `Show how a file will be read: its columns, the roles matched, the time format, the first rows,
and the command to try next. Only the start of the file is read.`,
  arguments: [shared.FILES],
  options: group('Input', {
    signal: shared.CONTROL.signal,
    ...shared.LANGUAGE,
    temp: shared.SUMMARY.temp,
    rawText: option(type.SWITCH, shared.SUMMARY.rawText.help, { libraryOnly: true }),
    ...shared.INPUT,
    ...shared.NUMBERS,
    ...shared.TIME_SPELLING,
    layout: option(type.text('name'), 'a known public layout, such as cologne', {
      offers: [...new Set(LAYOUTS)],
    }),
    ...shared.POINTS,
  }),
  examples: ['export.xlsx', 'taps.csv --encoding gbk'],
});

export interface InspectOptions extends OptionsOf<typeof INSPECT.options> {}
