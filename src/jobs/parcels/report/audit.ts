import { sum } from '../../../columns/sort.js';
import type { Path } from '../../../geo/geometry.js';
import { mapOf } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, topOf } from '../../../report/report.js';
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
  figures.flatMap(({ squareMetres, unit }) => (squareMetres ? say`Area (${say(unit)})` : []));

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
      columns: [say('Class')],
      items: parcels
        .filter((parcel) => parcel.class === name)
        .map(({ paths }) => ({ paths, cells: [name], label: name })),
    })),
    ...controls.map((paths, at) => ({
      name: shown.layers[at + 1],
      tone: at % 2 ? ('main' as const) : ('third' as const),
      shape: 'outline' as const,
      items: paths.length > 0 ? [{ paths }] : [],
    })),
    { name: say('The patch'), tone: 'second', shape: 'outline', items: [{ paths: outline }] },
  ]);
  return {
    title: say('On its parcels'),
    caption: say('Outlines are simplified.'),
    view,
  };
}

const tableOfPatch = (say: Say, shown: Shown, { lines }: AuditedPatch): Section => ({
  title: say('Its areas'),
  view: {
    kind: 'table',
    columns: [say('Class or control'), ...areaHeadings(say, shown), say('Share (%)')],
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
    say('Patch'),
    ...areaHeadings(say, shown),
    say('Main class'),
    ...layers.slice(1).map((name) => say`${name} (m²)`),
    ...(hasOverlaps ? [say('Parcels overlap (m²)')] : []),
  ];
  const unmapped = say` The first ${formatCount(mapped)} have a map.`;
  return {
    title: say('Each patch'),
    caption:
      topOf(say, items.length, patches.length, say('first')) +
      say('Choose a row to see the patch on its parcels.') +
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
      name: say('Patches'),
      shape: 'area',
      tone: 'second',
      columns: [say('Patch'), ...areaHeadings(say, shown)],
      items: drawings.map(({ outline, number: at }) => ({
        paths: outline,
        label: String(patches[at].name),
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
    return say` ${name} lies under ${some} of them, with ${ground}\u00a0m².`;
  });
  report.tell('parcels audit', shown.inputs, {
    title: say('Patches by land class'),
    headline:
      say`${count} ${patches.length === 1 ? 'patch covers' : 'patches cover'} ${all}\u00a0m².` +
      under.join(''),
    figures: [
      [say('Patches'), patches.length],
      [say('Area (m²)'), area],
      [say('Under no parcel (m²)'), run.ledger.counts.uncovered_m2],
      [say('Parcels overlap (m²)'), run.ledger.counts.overlap_m2],
    ],
    sections: overview
      ? [
          patchSection(
            say,
            shown,
            classes.map((total) => total.class),
          ),
          {
            title: say('Area by class'),
            caption:
              topOf(say, bars.length, classes.length, say('largest')) +
              say('Where patches overlap, each counts.'),
            view: { kind: 'bars', unit: 'm²', bars },
          },
          {
            title: say('Where the patches are'),
            caption: topOf(say, drawings.length, patches.length, say('first')),
            view: overview,
          },
        ]
      : [],
  });
}
