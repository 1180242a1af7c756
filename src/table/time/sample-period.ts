import type { TableRequest } from '../../formats/format.js';
import { findHeading, type Wanted } from '../heading/header.js';
import { type OpenOptions, planText } from '../plan.js';
import { TimeParser } from './parser.js';
import { parsePeriod } from './settle.js';

/** Lets a format see whether the dates of its partitions are those of its rows. */
export const periodOf =
  (wanted: Wanted, options: OpenOptions): TableRequest['periodOf'] =>
  (text, columns) => {
    const plan =
      (options.from ?? options.to) === undefined ? undefined : planText(text, wanted, options)?.plan;
    if (!plan || plan.times.format === 'seconds') return undefined;
    const { shape, sample, header } = findHeading(text.head, text, wanted)!;
    const role =
      'date' in plan.cells ? 'date' : Object.keys(plan.cells).find((name) => shape.roles[name]?.time);
    if (role === undefined) return undefined;
    const [{ from, to }, parser] = [parsePeriod(options), new TimeParser(plan.times)];
    const rows = sample.map((row) => ({
      partition: columns.map((column) => row[header.indexOf(column)]).join('/'),
      time: parser.wall(row[plan.cells[role]] ?? ''),
    }));
    return { span: [from.time, to.time], sample: rows.filter(({ time }) => !Number.isNaN(time)) };
  };
