import { PLAIN_NUMBER } from '../../../columns/spelling.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import type { Value } from '../../../formats/features/layer.js';
import { areaGeometry, type Box, boxOf, type Polygon } from '../../../geo/geometry.js';
import type { FeaturePiece } from '../../../table/features/plan.js';
import { type FeatureReader, featureTask, type FeaturesRead } from '../../../table/features/reader.js';
import { printable } from '../../../wording.js';
import { PATCHES, PatchIndex, PatchPacker } from '../clip/patches.js';
import { areaMeasure, type AreaRule } from '../measures.js';
import type { Dealing } from './dealing.js';

// Brings each patch together with the features of every layer that lie near it.

export const NEAR = 'near';
/** The class of a parcel that has none, since an empty one means that there is no parcel. */
export const NO_CLASS = '(blank)';

class Hands {
  private readonly packers = new Map<number, PatchPacker>();

  constructor(private readonly dealing: Dealing) {}

  /** Once to each task that audits one of these features of the patches. */
  give(near: readonly number[], polygons: Polygon[], values: Value[]): void {
    const given: number[] = [];
    for (const number of near) {
      const hand = this.dealing[number];
      if (given.includes(hand)) continue;
      given.push(hand);
      const packer = this.packers.get(hand) ?? this.packers.set(hand, new PatchPacker()).get(hand)!;
      packer.add({ geometry: areaGeometry(polygons), values });
    }
  }

  send(task: Task): void {
    for (const [hand, packer] of this.packers) task.emit(NEAR, hand, [packer.block()]);
  }
}

/** `firsts` has the number of the first feature in each partition. The values are the patch's number and name. */
export const dealPatches = kernel<{ dealing: Dealing; firsts: number[]; patchOf: number[]; names: string[] }>(
  import.meta.url,
  'dealPatches',
  ({ dealing, firsts, patchOf, names }) =>
    (task) => {
      const [hands, own] = [new Hands(dealing), PatchIndex.of(task.blocks(PATCHES), ({ parts }) => parts)];
      for (let at = 0; at < own.count; at++) {
        const number = firsts[task.partition] + at;
        const patch = patchOf[number];
        hands.give([number], own.at(at).prepared, [patch, names[patch]]);
      }
      hands.send(task);
    },
);

/** A field, and how a flag named it. */
export interface Named {
  readonly field: number;
  readonly flag: string;
}

export interface ParcelFields {
  readonly class: number;
  readonly official?: Named;
  readonly deduct?: Named;
}

/** What the audit knows of a parcel: its class, its recorded area over its measured one, and its share of ridges. */
export type ParcelValues = [kind: string, scale: number, ridges: number];

/** Further from the measured area than any projection or rounding explains. */
const DIFFERENCE = 0.05;

/** Undefined for an empty cell. */
function numberIn(
  values: readonly Value[],
  { field, flag }: Named,
  place: () => string,
  most: number,
): number | undefined {
  const text = String(values[field] ?? '')
    .normalize('NFKC')
    .replace(/(?<=^[1-9][\d,]*),(?=\d{3}(\D|$))|\s/g, '');
  if (text === '') return undefined;
  const isPercent = most === 1 && text.endsWith('%');
  const digits = isPercent ? text.slice(0, -1) : text;
  const number = PLAIN_NUMBER.test(digits) ? Number(digits) / (isPercent ? 100 : 1) : NaN;
  if (number >= 0 && number <= most) return number;
  throw inputError(
    `${flag}: ${place()} has ${printable(text, 40)}, which is no ${most === 1 ? 'share from 0 to 1 (a percentage needs its %)' : 'area in square metres'}. Correct it, or name another attribute.`,
  );
}

function parcelValues(
  reader: FeatureReader,
  values: readonly Value[],
  { class: classField, official, deduct }: ParcelFields,
  place: () => string,
  measure: () => number,
): ParcelValues {
  const kind = String(values[classField] ?? '').trim();
  const recorded = official && numberIn(values, official, place, Infinity);
  const scale = recorded ? recorded / measure() : 1;
  reader.count('parcels');
  if (official && !recorded) reader.count('no_official_area');
  if (Math.abs(scale - 1) > DIFFERENCE)
    reader.count(scale < 0.01 ? 'official_area_tiny' : 'official_area_differs');
  return [kind || NO_CLASS, scale, (deduct && numberIn(values, deduct, place, 1)) ?? 0];
}

interface GatherParams {
  readonly dealing: Dealing;
  readonly rule: AreaRule;
  /** Missing for a control. */
  readonly fields?: ParcelFields;
  readonly listRejects: boolean;
}

export const gatherNear = kernel<GatherParams, FeaturesRead, FeaturePiece>(
  import.meta.url,
  'gatherNear',
  ({ rule, fields, listRejects, dealing }, broadcast) => {
    const [patches, areaOf] = [new PatchIndex(broadcast(PATCHES), () => undefined), areaMeasure(rule)];
    const near = (box: Box): number[] => patches.numbersNear(box);
    return featureTask(listRejects, (reader, task) => {
      const hands = new Hands(dealing);
      reader.forEach((geometry, record, row) => {
        const numbers = geometry?.dimension === 2 ? near(boxOf(geometry.parts)) : undefined;
        if (numbers?.length === 0) return;
        const { parts } = reader.shape(geometry);
        if (fields) {
          const place = (): string =>
            row ? `row ${row} of ${reader.piece.plan.name}` : `a parcel of ${reader.piece.plan.name}`;
          hands.give(
            numbers!,
            parts,
            parcelValues(reader, reader.values(record), fields, place, () => areaOf(parts)),
          );
        } else {
          // A control is often one feature with all the parts of a county.
          for (const part of parts) hands.give(parts.length > 1 ? near(boxOf([part])) : numbers!, [part], []);
        }
      });
      hands.send(task);
      return reader.finish();
    });
  },
);
