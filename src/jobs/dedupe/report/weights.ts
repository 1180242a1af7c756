import type { Section } from '../../../report/model.js';
import type { Say } from '../../../report/report.js';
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

const KINDS = { name: '名称', number: '数值', date: '日期', code: '编码', distance: '距离' };

const signed = (weight: number): string => (weight < 0 ? '−' : '+') + Math.abs(weight).toFixed(1);
const levelName = (say: Say, { kind }: ColumnModel, level: number): string =>
  say(LEVELS[kind][level].name, LEVELS[kind][level].chinese);
const columnName = (say: Say, { column, kind }: ColumnModel): string =>
  kind === 'distance' ? say('Distance', '距离') : column;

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
            ? say(`counted in ${column.impliedBy.join(', ')}`, `已计入 ${column.impliedBy.join('、')}`)
            : say('blank', '空白')
          : `${levelName(say, column, agreement.levels[at])} ${signed(scorer.weightOf(agreement, at))}`,
      );
      const verdict = label ? say('decided', '已人工判定') : String(Number(probability.toFixed(4)));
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
        say('Pair', '记录对'),
        say('Probability', '概率'),
        say('Before the evidence', '先验'),
        ...columns.map((column) => columnName(say, column)),
      ],
      items: records.map(({ name, cells }) => ({ cells: [name, ...cells] })),
    };
    const caption = say(
      'The weights add up. At 0 a match is as likely as not, and each 1 more doubles the odds.',
      '各项权重相加；合计为 0 时可能性各半，每增加 1，几率翻一倍。',
    );
    return records.length > 0 ? [{ title: say('Why they matched', '匹配依据'), caption, view }] : [];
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
      ? say(
          ' Places near each other often agree in part, so that is allowed for.',
          '相邻地点常有部分相同，模型已考虑这一点。',
        )
      : say(
          ` Many different records agree in these columns alone, so that is not enough: ${sets}.`,
          `许多不同的记录仅在下列字段上一致，因此这不足以判为重复：${sets}。`,
        );
  return {
    title: say('The learned weights', '学到的权重'),
    caption:
      say(
        'A weight above 0 speaks for a match. An equal value counts for more the rarer it is.',
        '权重大于 0 表示支持匹配。相同的值越少见，权重越高。',
      ) + (relatives.length > 0 ? warning : ''),
    view: {
      kind: 'table',
      columns: [
        say('Column', '字段'),
        say('Holds', '类型'),
        say('Weights', '权重'),
        say('The same in matches (%)', '重复记录中相同（%）'),
        say('The same by chance (%)', '偶然相同（%）'),
      ],
      items: columns.map((column) => ({
        cells: [
          columnName(say, column),
          say(column.kind, KINDS[column.kind]),
          `${signed(column.levels[0].weight)} … ${signed(Math.min(...column.levels.map(({ weight }) => weight)))}`,
          percent(column.levels[0].m),
          percent(column.levels[0].u),
        ],
        detail: [
          {
            title: columnName(say, column),
            view: {
              kind: 'table',
              columns: [
                say('Agreement', '一致程度'),
                say('Weight', '权重'),
                say('Of matches (%)', '占重复记录（%）'),
                say('Of other pairs (%)', '占其他记录对（%）'),
              ],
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
