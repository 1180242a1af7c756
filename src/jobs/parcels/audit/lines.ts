import { compareText } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import type { Polygon } from '../../../geo/geometry.js';
import { apportion } from './apportion.js';
import type { Figure, Line } from './figures.js';

// From the measured pieces of one patch to lines that add up.

export interface Part {
  readonly class: string;
  readonly area: number;
  /** Field ridges have none. */
  readonly polygons?: Polygon[];
}

export interface LineOfParts extends Line {
  readonly parts: Part[];
}

/** From the smallest up, so that the sum does not depend on the order of the input. */
export const areaOfAll = (parts: readonly Part[]): number =>
  sum(parts.map(({ area }) => area).sort((a, b) => a - b));

/** An area of the patch in whole numbers of a figure, before rounding. */
const scaled = ({ decimals, squareMetres }: Figure, area: number, whole: number): number =>
  (area * 10 ** decimals) / (squareMetres ?? whole);

export const wholeFigures = (figures: readonly Figure[], area: number): number[] =>
  figures.map((figure) => Math.round(scaled(figure, area, area)));

/** Shares out each total among some areas. Those that get no square metres are left out, unless all do. */
function sharedOut<Item>(
  items: Item[],
  areaOf: (item: Item) => number,
  totals: number[],
): [Item, number[]][] {
  const first = apportion(items.map(areaOf), totals[0]);
  const largest = items.reduce((best, item) => (areaOf(item) > areaOf(best) ? item : best));
  const isKept = (_: unknown, at: number): boolean =>
    first[at] > 0 || (totals[0] < 0.5 && items[at] === largest);
  const kept = items.filter(isKept);
  const columns = [
    first.filter(isKept),
    ...totals.slice(1).map((total) => apportion(kept.map(areaOf), total)),
  ];
  return kept.map((item, at) => [item, columns.map((column) => column[at])]);
}

/** One for each class, in order, and last the ground that no parcel covers. */
export function parcelLines(parts: readonly Part[], area: number, figures: readonly Figure[]): LineOfParts[] {
  const classes = new Map<string, Part[]>();
  for (const part of parts)
    (classes.get(part.class) ?? classes.set(part.class, []).get(part.class)!).push(part);
  const groups = [...classes]
    .sort(([a], [b]) => Number(a === '') - Number(b === '') || compareText(a, b))
    .map(([name, own]) => ({ name, own, area: areaOfAll(own) }));
  const totals = figures.map((figure) => scaled(figure, area, area));
  return sharedOut(groups, (group) => group.area, totals).map(([{ name, own }, numbers]) => ({
    layer: 0,
    class: name,
    figures: numbers,
    parts: own,
  }));
}

/** None if the control covers nothing. `share` is how much of the patch it covers. */
export function controlLines(
  layer: number,
  parts: Part[],
  { share, area }: { share: number; area: number },
  figures: readonly Figure[],
): LineOfParts[] {
  const numbers = figures.map((figure) => Math.round(scaled(figure, share * area, area)));
  return numbers[0] > 0 ? [{ layer, class: '', figures: numbers, parts }] : [];
}

/** A line's parts, with figures that add up to its own. */
export const partsOf = ({ parts, figures }: LineOfParts): [Part, number[]][] =>
  sharedOut(parts, ({ area }) => area, figures);
