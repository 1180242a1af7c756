import { sum } from '../../../columns/sort.js';
import type { Path } from '../../../geo/geometry.js';
import { mapOf } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import { reportOf, type Say, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import { formatCount } from '../../../wording.js';
import { type AuditedPatch, type Line, valueOf } from '../audit/figures.js';
import { type Audit, titleOf, totalsOf } from '../audit/tables.js';
import { roundArea } from '../measures.js';

/** A patch as the report draws it. */
export interface Drawing {
  readonly number: number;
  readonly outline: Path[];
  readonly parcels: { class: string; paths: Path[] }[];
  /** What each control has of it. */
  readonly controls: Path[][];
}

/** How many patches are listed, and how many of those are drawn on their parcels. A page holds little more. */
export const DRAWN: [outlines: number, whole: number] = [2000, 1000];
const [CLASSES_DRAWN, MAPS_BYTES] = [15, 3.5e6];

interface Shown extends Audit {
  readonly inputs: unknown[];
  readonly drawings: Drawing[];
  readonly planar: boolean;
}

const areaHeadings = (say: Say, { figures }: Audit): string[] =>
  figures.flatMap(({ squareMetres, unit }) =>
    squareMetres ? say(`Area (${unit[0]})`, `面积（${unit[1]}）`) : [],
  );

const areaCells = ({ figures }: Audit, numbers: readonly number[]): Cell[] =>
  figures.flatMap((figure, at) => (figure.squareMetres ? valueOf(figure, numbers[at]) : []));

/** `classes` are all that the audit has, so that each keeps its colour from patch to patch. */
function mapOfPatch(
  say: Say,
  shown: Shown,
  { outline, parcels, controls }: Drawing,
  classes: string[],
): Section {
  const view = mapOf(shown.planar, [
    ...classes.map((name, tone) => ({
      name,
      tone,
      shape: 'area' as const,
      columns: [say('Class', '地类')],
      items: parcels.filter((parcel) => parcel.class === name).map(({ paths }) => ({ paths, cells: [name] })),
    })),
    ...controls.map((paths, at) => ({
      name: shown.layers[at + 1],
      tone: at % 2 ? ('main' as const) : ('third' as const),
      shape: 'outline' as const,
      items: paths.length > 0 ? [{ paths }] : [],
    })),
    { name: say('The patch', '图斑'), tone: 'second', shape: 'outline', items: [{ paths: outline }] },
  ]);
  return {
    title: say('On its parcels', '图斑与地块'),
    caption: say('Outlines are simplified.', '轮廓已简化。'),
    view,
  };
}

const tableOfPatch = (say: Say, shown: Shown, { lines }: AuditedPatch): Section => ({
  title: say('Its areas', '面积构成'),
  view: {
    kind: 'table',
    columns: [
      say('Class or control', '地类或管控范围'),
      ...areaHeadings(say, shown),
      say('Share (%)', '占比（%）'),
    ],
    items: lines.map((line) => ({
      cells: [
        titleOf(say, shown, line),
        ...areaCells(shown, line.figures),
        Math.round(line.figures[1] / 100) / 100,
      ],
    })),
  },
});

function patchSection(say: Say, shown: Shown, classes: string[]): Section {
  const { patches, layers, drawings } = shown;
  const hasOverlaps = patches.some(({ overlap }) => roundArea(overlap) > 0);
  let [room, mapped] = [MAPS_BYTES, 0];
  const items = drawings.map((drawing, at) => {
    const patch = patches[drawing.number];
    const map = at < DRAWN[1] && room > 0 ? [mapOfPatch(say, shown, drawing, classes)] : [];
    room -= Buffer.byteLength(JSON.stringify(map));
    mapped += map.length;
    const [main] = patch.lines.filter(({ layer }) => layer === 0).sort((a, b) => b.figures[0] - a.figures[0]);
    const under = (layer: number): number =>
      (patch.lines.find((line) => line.layer === layer)?.figures[0] ?? 0) / 100;
    return {
      cells: [
        patch.name,
        ...areaCells(shown, patch.figures),
        titleOf(say, shown, main),
        ...layers.slice(1).map((_, control) => under(control + 1)),
        ...(hasOverlaps ? [roundArea(patch.overlap)] : []),
      ],
      detail: [...map, tableOfPatch(say, shown, patch)],
    };
  });
  const columns = [
    say('Patch', '图斑编号'),
    ...areaHeadings(say, shown),
    say('Main class', '主要地类'),
    ...layers.slice(1).map((name) => say(`${name} (m²)`, `${name}（平方米）`)),
    ...(hasOverlaps ? [say('Parcels overlap (m²)', '地块重叠（平方米）')] : []),
  ];
  const unmapped = say(
    ` The first ${formatCount(mapped)} have a map.`,
    `前 ${formatCount(mapped)} 个附有地图。`,
  );
  return {
    title: say('Each patch', '各图斑'),
    caption:
      topOf(say, items.length, patches.length, 'first', '最前') +
      say('Choose a row to see the patch on its parcels.', '选择一行可查看该图斑及其所在地块。') +
      (mapped < items.length ? unmapped : ''),
    view: { kind: 'table', columns, items },
  };
}

export function reportAudit(run: Run, shown: Shown): void {
  const report = reportOf(run);
  if (!report) return;
  const { say } = report;
  const { patches, drawings } = shown;
  const totals = totalsOf(patches.flatMap(({ lines }) => lines));
  const classes = totals.filter(({ layer }) => layer === 0).sort((a, b) => b.figures[0] - a.figures[0]);
  const controls = totals.filter(({ layer }) => layer > 0);
  const squareMetres = ({ figures }: Line): number =>
    figures[0] > 1e4 ? Math.round(figures[0] / 100) : figures[0] / 100;
  const area = Math.round(sum(classes.map(({ figures }) => figures[0])) / 100);
  const [count, all] = [patches.length, area].map(formatCount);
  const overview = mapOf(shown.planar, [
    {
      name: say('Patches', '监测图斑'),
      shape: 'area',
      tone: 'second',
      columns: [say('Patch', '图斑编号'), ...areaHeadings(say, shown)],
      items: drawings.map(({ outline, number: at }) => ({
        paths: outline,
        cells: [patches[at].name, ...areaCells(shown, patches[at].figures)],
      })),
    },
  ]);
  const bars = classes
    .slice(0, CLASSES_DRAWN)
    .map((total, tone) => ({ label: titleOf(say, shown, total), value: squareMetres(total), tone }));
  const under = controls.map((total) => {
    const [name, some, ground] = [
      titleOf(say, shown, total),
      formatCount(total.patches),
      formatCount(squareMetres(total)),
    ];
    return say(
      ` ${name} lies under ${some} of them, with ${ground}\u00a0m².`,
      `其中 ${some} 个压占${name}，共 ${ground} 平方米。`,
    );
  });
  report.tell('parcels audit', shown.inputs, {
    title: say('Patches by land class', '图斑地类面积'),
    headline:
      say(
        `${count} ${patches.length === 1 ? 'patch covers' : 'patches cover'} ${all}\u00a0m².`,
        `${count} 个图斑共 ${all} 平方米。`,
      ) + under.join(''),
    figures: [
      [say('Patches', '监测图斑'), patches.length],
      [say('Area (m²)', '面积（平方米）'), area],
      [say('Under no parcel (m²)', '无地块覆盖（平方米）'), run.ledger.counts.uncovered_m2],
      [say('Parcels overlap (m²)', '地块重叠（平方米）'), run.ledger.counts.overlap_m2],
    ],
    sections: overview
      ? [
          patchSection(
            say,
            shown,
            classes.map((total) => total.class),
          ),
          {
            title: say('Area by class', '各地类面积'),
            caption:
              topOf(say, bars.length, classes.length, 'largest', '最大') +
              say('Where patches overlap, each counts.', '图斑重叠处重复计入。'),
            view: { kind: 'bars', unit: 'm²', bars },
          },
          {
            title: say('Where the patches are', '图斑分布'),
            caption: topOf(say, drawings.length, patches.length, 'first', '最前'),
            view: overview,
          },
        ]
      : [],
  });
}
