import type { Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { agreementFinder, type Explaining } from '../learn/explain.js';
import { pairKey } from '../learn/judge.js';
import { BLANK, LEVELS, SAME } from '../learn/levels.js';
import { type ColumnModel, type Model, probabilityOf } from '../learn/model.js';
import type { Rule } from '../join/rule.js';

// The report's account of a learned model: its weights, and what they make of each pair.

export interface Compared {
  readonly row: number;
  readonly name: string;
  /** The cells of `--learn`. */
  readonly learned: string[];
}

const signed = (weight: number): string => (weight < 0 ? '−' : '+') + Math.abs(weight).toFixed(1);
const levelName = (say: Say, { kind }: ColumnModel, level: number): string => say(LEVELS[kind][level].name);
const columnName = (say: Say, { column, kind }: ColumnModel): string =>
  kind === 'distance' ? say('Distance') : column;

/** Gives, for some members of a cluster, why each pair of them that matched did so. */
export function pairExplainer<Member extends Compared>(
  say: Say,
  explaining: Explaining,
  rule: Rule,
  distanceOf: (a: Member, b: Member) => number,
): (members: readonly Member[]) => Section[] {
  const [{ scorer, decided, minProbability }, agreementOf] = [
    explaining,
    agreementFinder(explaining, rule.within),
  ];
  const { columns, prior } = scorer.model;
  return (members) => {
    const pairs = members.flatMap((b, at) =>
      members.slice(0, at).map((a) => ({ a, b, distance: distanceOf(a, b) })),
    );
    const records = pairs.flatMap(({ a, b, distance }) => {
      const agreement = agreementOf([a.learned, b.learned], distance);
      const [probability, label] = [
        probabilityOf(scorer.score(agreement)),
        decided.get(pairKey(a.row, b.row)),
      ];
      if (!(label ?? (probability >= minProbability && !(distance > rule.within)))) return [];
      const evidence = columns.map((column, at) =>
        agreement.levels[at] === BLANK
          ? column.impliedBy && a.learned[at] && b.learned[at]
            ? say`counted in ${column.impliedBy.join(', ')}`
            : say('blank')
          : `${levelName(say, column, agreement.levels[at])} ${signed(scorer.weightOf(agreement, at))}`,
      );
      const verdict = label ? say('decided') : String(Number(probability.toFixed(4)));
      return [
        {
          name: `${a.name} · ${b.name}`,
          cells: [verdict, signed(prior - scorer.doubtOf(agreement)), ...evidence],
        },
      ];
    });
    const view = {
      kind: 'table' as const,
      columns: [
        say('Pair'),
        say('Probability'),
        say('Before the evidence'),
        ...columns.map((column) => columnName(say, column)),
      ],
      items: records.map(({ name, cells }) => ({ cells: [name, ...cells] })),
    };
    const caption = say(
      'The weights add up. At 0 a match is as likely as not, and each 1 more doubles the odds.',
    );
    return records.length > 0 ? [{ title: say('Why they matched'), caption, view }] : [];
  };
}

export function weightsSection(say: Say, { columns, relatives, within }: Model): Section {
  const percent = (share: number): number => Number((100 * share).toPrecision(3));
  const sets = relatives
    .map(({ weights }) =>
      Object.keys(weights)
        .filter((column) => weights[column][SAME] > 0)
        .join(', '),
    )
    .join('; ');
  const warning =
    within !== undefined
      ? say(' Places near each other often agree in part, so that is allowed for.')
      : say` Many different records agree in these columns alone, so that is not enough: ${sets}.`;
  return {
    title: say('The learned weights'),
    caption:
      say('A weight above 0 speaks for a match. An equal value counts for more the rarer it is.') +
      (relatives.length > 0 ? warning : ''),
    view: {
      kind: 'table',
      columns: [
        say('Column'),
        say('Holds'),
        say('Weights'),
        say('The same in matches (%)'),
        say('The same by chance (%)'),
      ],
      items: columns.map((column) => ({
        cells: [
          columnName(say, column),
          say(column.kind),
          `${signed(column.levels[0].weight)} … ${signed(Math.min(...column.levels.map(({ weight }) => weight)))}`,
          percent(column.levels[0].m),
          percent(column.levels[0].u),
        ],
        detail: [
          {
            title: columnName(say, column),
            view: {
              kind: 'table',
              columns: [say('Agreement'), say('Weight'), say('Of matches (%)'), say('Of other pairs (%)')],
              items: column.levels.map(({ m, u, weight }, level) => ({
                cells: [levelName(say, column, level), Number(weight.toFixed(1)), percent(m), percent(u)],
              })),
            },
          },
        ],
      })),
    },
  };
}
