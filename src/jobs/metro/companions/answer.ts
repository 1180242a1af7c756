import { pack, unpackEach } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { Dictionary, Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { PAIRS } from '../join/pairs.js';
import { type Cut, gradeOf } from './chance.js';
import { PATTERNS } from './meetings.js';
import { type Tested, TESTED } from './testing.js';

export interface CompanionPair {
  a: string;
  b: string;
  /** How often they met at the gates. */
  together: number;
  /** How often two strangers with their habits would have. */
  expected: number;
  days: number;
  median_gap_s: number;
  pattern: 'always' | 'mostly' | 'sometimes' | 'weekdays' | 'mornings' | 'evenings' | 'weekends' | 'parting';
  /** The estimated share of strangers among the pairs that are at least this strong. */
  chance: number;
}

export interface Listing {
  readonly format: RowFormat;
  readonly cut: Cut;
  /** Only pairs with one of these cards are listed. */
  readonly chosen?: readonly string[];
}

/** A chance that was rounded to 0 would read as proof. */
const LEAST_CHANCE = 1e-6;

/** Strongest first. It also passes the pairs on, to be joined into groups, and returns how many they are. */
export const writeCompanions = kernel<Listing, number>(
  import.meta.url,
  'writeCompanions',
  ({ format, cut, chosen }) => {
    const [named, patterns] = [chosen && Dictionary.of(chosen), Texts.from(PATTERNS)];
    return (task) => {
      const writer = new SortedWriter(task, format);
      let count = 0;
      for (const { a, b, score, together, expected, days, medianGap, pattern } of unpackEach<Tested>(
        task.blocks(TESTED),
      )) {
        const listed = new IntList();
        for (let pair = 0; pair < a.count; pair++) {
          const grade = gradeOf(score[pair]);
          if (grade < cut.grade || (named && !named.has(a, pair) && !named.has(b, pair))) continue;
          writer.key.number(-score[pair]).text(a, pair).text(b, pair);
          writer.row
            .text(a, pair)
            .text(b, pair)
            .integer(together[pair])
            .decimal(expected[pair], 3)
            .integer(days[pair]);
          writer.row
            .decimal(medianGap[pair], 1)
            .text(patterns, pattern[pair])
            .decimal(Math.max(LEAST_CHANCE, cut.chances[grade]), 6)
            .end();
          writer.add();
          listed.push(pair);
        }
        count += listed.length;
        task.emit(
          PAIRS,
          task.partition,
          pack({ a: a.pick(listed.contents()), b: b.pick(listed.contents()) }),
        );
      }
      writer.close();
      return count;
    };
  },
);
