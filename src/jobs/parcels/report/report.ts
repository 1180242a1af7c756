import { copyOf } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import type { Dataset } from '../../../engine/engine.js';
import { type Field, fieldNamed } from '../../../formats/features/layer.js';
import { type Drawn, mapOf } from '../../../report/marks.js';
import type { Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import { formatCount, plural } from '../../../wording.js';
import { PatchIndex } from '../clip/patches.js';
import { fromUnits, type Totals, valuesIn } from '../clip/totals.js';
import { type AreaRule, roundArea } from '../measures.js';
import { cellsOf, ringsOf, type Sampled } from './sample.js';

const [MAPPED_PATCHES, CLASSES_DRAWN, CLASSES_LISTED] = [2000, 12, 1000];
const CLASS_NAMES = [
  'dlmc',
  '地类名称',
  '地类',
  'class',
  'land_class',
  'land_use',
  'use',
  'dlbm',
  '地类编码',
  'kind',
  'type',
  'category',
  '类型',
];

/** The field that most likely holds the land class: one of a usual name, or else the first of text. */
export function classField(fields: readonly Field[]): number | undefined {
  return [
    ...CLASS_NAMES.map((name) => fieldNamed(fields, name)),
    fields.findIndex(({ type }) => type === 'text'),
  ].find((field) => field >= 0);
}

export interface Cut {
  readonly inputs: unknown[];
  readonly erase: boolean;
  readonly rule: AreaRule;
  /** The names of the attributes. */
  readonly columns: Record<'parcels' | 'patches' | 'parts', string[]>;
  readonly patches: Dataset;
  readonly sampled: Sampled[];
  readonly totals: Totals;
  readonly totalsBy?: string;
}

/** Those of the pieces that are shown, and then others. */
async function patchMarks(run: Run, { patches, sampled, rule }: Cut): Promise<Drawn[]> {
  const blocks: Uint8Array[] = [];
  for await (const block of run.engine.ordered([patches])) blocks.push(copyOf(block));
  const count = run.ledger.counts.patches;
  const numbers = new Set([
    ...sampled.flatMap((one) => one.patches),
    ...Array(Math.min(count, MAPPED_PATCHES)).keys(),
  ]);
  const index = new PatchIndex(blocks, ({ parts }) =>
    ringsOf(parts, rule.projection, count > 100 ? 100 : 2000),
  );
  return [...numbers]
    .slice(0, MAPPED_PATCHES)
    .map((number) => index.at(number))
    .map(({ prepared, values }) => ({
      paths: prepared,
      cells: cellsOf(values),
      label: String(values[0] ?? '').slice(0, 30),
    }));
}

function classSections(say: Say, { totals, totalsBy }: Cut): Section[] {
  if (totalsBy === undefined || totals.size === 0) return [];
  const all = Array.from(totals, ([key, { pieces, area }]) => ({
    label: valuesIn(key)
      .map((value) => value || say('(empty)'))
      .join(' / '),
    pieces,
    value: roundArea(fromUnits(area)),
  })).sort((a, b) => b.value - a.value);
  const bars = all
    .slice(0, all.length > CLASSES_DRAWN + 3 ? CLASSES_DRAWN : undefined)
    .map(({ label, value }) => ({ label, value: value > 100 ? Math.round(value) : value }));
  const items = all
    .slice(0, CLASSES_LISTED)
    .map(({ label, pieces, value }) => ({ cells: [label, pieces, value] }));
  return [
    {
      title: say`Area by ${totalsBy}`,
      caption:
        topOf(say, bars.length, all.length, say('largest')) +
        say('Ground under several patches counts once. --totals chooses the attribute.'),
      isHalf: true,
      view: { kind: 'bars', unit: 'm²', bars },
    },
    {
      title: say('The totals'),
      caption: topOf(say, items.length, all.length, say('largest')),
      isHalf: true,
      view: {
        kind: 'table',
        columns: [totalsBy, say('Pieces'), say('Area (m²)')],
        items,
      },
    },
  ];
}

export async function reportPieces(run: Run, cut: Cut): Promise<void> {
  const report = reportOf(run);
  if (!report) return;
  const { say } = report;
  const { erase, rule, columns, sampled } = cut;
  const { pieces, parcels, patches, area_m2: area } = run.ledger.counts;
  const parts = sampled.flatMap((one) => one.parts);
  const view = mapOf(!rule.projection, [
    {
      name: say('Parcels'),
      shape: 'area',
      tone: 'muted',
      columns: columns.parcels,
      items: sampled.map(({ parcel }) => parcel),
    },
    {
      name: say('Patches'),
      shape: 'outline',
      tone: 'second',
      columns: columns.patches,
      items: await patchMarks(run, cut),
    },
    {
      name: erase ? say('What remains') : say('Pieces'),
      shape: 'area',
      tone: 'main',
      columns: columns.parts,
      isListed: true,
      items: parts,
    },
  ]);
  const total = `${area > 100 ? formatCount(Math.round(area)) : area}\u00a0m²`;
  const ground = sum(Array.from(cut.totals.values(), (one) => fromUnits(one.area)));
  const overlaps =
    cut.totals.size > 0 && ground < 0.9999 * area - 0.01 * pieces
      ? say(' Where patches overlap, each counts.')
      : '';
  const found = erase
    ? say`Outside the patches, ${total} of ${plural(pieces, 'parcel')} remain.`
    : say`The patches cut ${plural(pieces, 'piece')} from the parcels, of ${total} in all.${overlaps}`;
  const none = erase ? say('Nothing remains of the parcels.') : say('No patch shares an area with a parcel.');
  const isCut = sampled.length < parcels || patches > MAPPED_PATCHES;
  const shown = say`Shown: the ${formatCount(sampled.length)} parcels with the most area in the answer, their ${formatCount(parts.length)} pieces, and up to ${formatCount(MAPPED_PATCHES)} patches. `;
  const caption =
    (isCut ? shown : '') +
    say('Outlines are simplified. Click the map, or choose a row, for the attributes.');
  report.tell('parcels clip', cut.inputs, {
    title: say('Parcels and patches'),
    headline: pieces === 0 ? none : found,
    figures: [
      [say('Pieces'), pieces],
      [say('Area (m²)'), area > 100 ? Math.round(area) : area],
      [say('Parcels read'), parcels],
      [say('Patches'), patches],
    ],
    sections: [...(view ? [{ title: say('On the map'), caption, view }] : []), ...classSections(say, cut)],
  });
}
