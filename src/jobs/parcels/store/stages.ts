import { ByteBuffer, hashBytes, utf8, viewOf } from '../../../columns/bytes.js';
import { kernel, type Task } from '../../../engine/engine.js';
import {
  BadGeometry,
  type Box,
  boxOf,
  type Geometry,
  type TypeName,
  typeName,
} from '../../../geo/geometry.js';
import { draped, wound } from '../../../geo/ordinates.js';
import { validShape } from '../../../geo/overlay/validity.js';
import { RejectLog, type Tally } from '../../../table/rejects.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import type { FeaturePiece } from '../../../table/features/plan.js';
import { type FeatureReader, featureTask, type FeaturesRead } from '../../../table/features/reader.js';
import { appendRecord, type RecordReader, recordsIn } from '../../../formats/features/records.js';
import { codesOf, levelOfOneCode } from '../quadtree.js';
import { MAX_LEVEL } from '../specs.js';
import { contentId, digest, idOf, requireId } from './identity.js';
import { type Displaced, judgeByContent, judgeByIds, type Label } from './judges.js';
import { NO_CELL } from './segment.js';
import type { EntryLabel, LoadedKeys } from './store.js';

// A load's two stages. The first checks the features and brings those of one id together; the second, once the
// level is known, keeps the last of each id and sorts them by code. What is taken out of the store passes both too.

export const CHECKED = 'checked';

/** An index takes ids of up to 512 bytes. */
const LONGEST_ID = 128;

export interface CheckParams {
  readonly extent: Box;
  /** The field of the ids. */
  readonly id?: number;
  /** The fields' names, if a feature's id is to be made from all that it holds. */
  readonly contentKeys?: readonly string[];
  readonly partitions: number;
  /** The number of the first piece, which follows those of an earlier stage. */
  readonly firstPiece: number;
  readonly listsKeys: boolean;
  readonly listRejects: boolean;
}

export interface Checked extends FeaturesRead {
  /** How many features have each `levelOfOneCode`. */
  readonly levels: number[];
  readonly types: TypeName[];
  readonly keys: LoadedKeys;
}

/** The geometry as it is stored, and the same with no Z or M. */
function mended(given: Geometry, reader: FeatureReader): [whole: Geometry, flat: Geometry] {
  const { dimension, isMulti, parts, zm, isPartial } = given;
  if (dimension === 1 && parts.some(([line]) => line.length < 4)) throw new BadGeometry();
  if (isPartial) reader.count('repaired');
  if (dimension < 2) return [given, zm ? { dimension, isMulti, parts } : given];
  const { shape, isRepaired } = validShape(parts);
  if (isRepaired && !isPartial) reader.count('repaired');
  const flat = { dimension, isMulti: isMulti || shape.parts.length > 1, parts: shape.parts };
  return [!zm ? flat : isRepaired ? draped(shape.parts, given) : wound(given), flat];
}

const isOutside = (box: Box, extent: Box): boolean =>
  box[0] < extent[0] || box[1] < extent[1] || box[2] > extent[2] || box[3] > extent[3];

export const checkFeatures = kernel<CheckParams, Checked, FeaturePiece>(
  import.meta.url,
  'checkFeatures',
  ({ extent, id: idField, contentKeys, partitions, firstPiece, listsKeys, listRejects }) => {
    // They serve task after task, since the collector is slow to free buffers. The last is for features with no id.
    const outputs: (ByteBuffer | undefined)[] = [];
    return featureTask(listRejects, (reader, task) => {
      const [levels, types] = [new Array<number>(MAX_LEVEL + 1).fill(0), new Set<TypeName>()];
      const { isStored } = reader.piece.plan;
      const keys: LoadedKeys = { ids: [], boxes: [] };
      let serial = 0;
      for (const out of outputs) if (out) out.length = 0;
      reader.forEach((given, record, row) => {
        const values = reader.values(record);
        let [id, former] =
          idField === undefined ? ['', ''] : [idOf(values[idField]), String(values[idField] ?? '')];
        if (idField !== undefined && !isStored) requireId(values[idField], id);
        const [geometry, flat] = given && !isStored ? mended(given, reader) : [given];
        const box = geometry ? boxOf(geometry.parts) : null;
        if (box) {
          levels[levelOfOneCode(box, extent)]++;
          types.add(typeName(geometry!));
          if (!isStored && isOutside(box, extent)) reader.count('outside_extent');
        }
        if (contentKeys) {
          id = former = contentId(geometry, contentKeys, values);
          if (geometry?.zm)
            former = contentId(flat ?? { ...geometry, hasZ: false, hasM: false }, contentKeys, values);
        }
        if (listsKeys && idField === undefined) keys.boxes.push(box);
        else if (listsKeys) keys.ids.push(id);
        const key = utf8(contentKeys ? former : id);
        const slot = id === '' ? partitions : (hashBytes(viewOf(key), 0, key.length) >>> 0) % partitions;
        const label = [
          firstPiece + task.partition,
          row,
          serial++,
          id || null,
          former === id ? null : former,
          ...(box ?? []),
        ];
        // A collection's lesser members have been counted, and are no part of what is stored.
        const whole = geometry?.isPartial ? { ...geometry, isPartial: false } : geometry;
        appendRecord((outputs[slot] ??= new ByteBuffer()), label, whole, values);
      });
      outputs.forEach((out, slot) => {
        if (out?.length)
          task.emit(CHECKED, slot < partitions ? slot : task.partition % partitions, [out.contents()]);
      });
      return { ...reader.finish(), levels, types: [...types], keys };
    });
  },
);

interface CodeParams {
  readonly extent: Box;
  readonly level: number;
  /** What makes two features one. */
  readonly match?: 'id' | 'content';
  readonly isIndex: boolean;
  /** The source of each piece. */
  readonly sources: readonly number[];
  readonly listRejects: boolean;
}

export interface Coded {
  readonly rejected: Tally;
  readonly counts: Tally;
  readonly displaced: Displaced;
}

function labelOf({ label }: RecordReader): Label {
  const [piece, row, serial, id, former] = label as [number, number, number, string | null, string | null];
  return [piece, row, serial, label.length > 5 ? (label.slice(5) as Box) : null, id, former ?? undefined];
}

function* labelsOf(task: Task): Generator<Label> {
  for (const block of task.blocks(CHECKED)) for (const record of recordsIn(block)) yield labelOf(record);
}

/** Gives a feature the JSON of its document's id, and then of the one that it had in format 1, if that must go. */
function documentNamer(task: Task, match: CodeParams['match']): (id: string, former?: string) => string {
  const alike = new Map<string, number>();
  const nameOf = (id: string): string => {
    // Features that are alike in everything are numbered, so that all are kept.
    if (match === 'content') return `${id}-${alike.set(id, (alike.get(id) ?? 0) + 1).get(id)}`;
    return id.length > LONGEST_ID ? digest(id) : id;
  };
  let loaded: Set<string | null> | undefined;
  const isLoaded = (id: string): boolean =>
    (loaded ??= new Set(Array.from(labelsOf(task), (label) => label[4]))).has(id);
  return (id, former) =>
    JSON.stringify((former === undefined || isLoaded(former) ? [id] : [id, former]).map(nameOf));
}

export const codeFeatures = kernel<CodeParams, Coded>(
  import.meta.url,
  'codeFeatures',
  ({ extent, level, match, isIndex, sources, listRejects }) =>
    (task) => {
      const displaced = { byOther: 0, byOwn: 0 };
      const judge =
        match === 'id'
          ? judgeByIds(labelsOf(task), sources, displaced)
          : match && judgeByContent(labelsOf(task), sources);
      const documentIds = documentNamer(task, match);
      const writer = new SortedWriter(task, { syntax: 'tsv', columns: [], guard: false });
      const [rejects, entry] = [new RejectLog(task, listRejects), new ByteBuffer()];
      const counts = { features: 0, replaced: 0, with_one_code: 0 };
      for (const block of task.blocks(CHECKED)) {
        for (const record of recordsIn(block)) {
          const label = labelOf(record);
          const [piece, row, serial, box, id, former] = label;
          const reason = judge?.(label);
          if (reason === 'replaced') counts.replaced++;
          else if (reason) rejects.addAs(reason, piece, row, JSON.stringify(record.values()));
          if (reason) continue;
          const codes = box ? codesOf(box, extent, level) : [];
          counts.features++;
          if (codes.length === 1) counts.with_one_code++;
          for (const code of box ? codes.slice(0, isIndex ? 1 : undefined) : [NO_CELL]) {
            // Under one code, what was stored comes first.
            writer.key.ascii(code).integer(Math.min(row, 1)).integer(piece).integer(serial);
            const key = isIndex ? documentIds(id!, former) : code;
            entry.length = 0;
            record.copyTo(entry, [key, codes.join(' '), ...(box ?? ([] as const))] satisfies EntryLabel);
            writer.addEncoded(entry.contents(), 0);
          }
        }
      }
      writer.close();
      return { rejected: rejects.finish(), counts, displaced };
    },
);
