import Flatbush from 'flatbush';
import { mapped, sortFew } from '../../../columns/arrays.js';
import { pack, unpackEach } from '../../../columns/block.js';
import { copyOf } from '../../../columns/bytes.js';
import { DoubleList } from '../../../columns/lists.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { areaGeometry, BadGeometry, type Box, boxOf, type Geometry } from '../../../geo/geometry.js';
import { appendRecord, recordsIn } from '../../../formats/features/records.js';
import type { Feature, Value } from '../../../formats/features/layer.js';
import type { FeaturePiece } from '../../../table/features/plan.js';
import { featureTask, type FeaturesRead } from '../../../table/features/reader.js';
import { idOf } from '../store/identity.js';

export const PATCHES = 'patches';

interface PatchBlock {
  /** Four numbers a patch. */
  boxes: Float64Array;
  records: Texts;
}

export interface ListedPatch {
  readonly id: string;
  readonly row: number;
  readonly source: number;
  isKept: boolean;
}

export interface PatchesRead extends FeaturesRead {
  readonly boxes: Float64Array;
  /** If ids were asked for: one for each feature that could be read. Those with no area are not kept. */
  readonly listed: ListedPatch[];
}

interface PatchParams {
  readonly listRejects: boolean;
  readonly onlyAreas: boolean;
  /** Asks for the ids in this field. With null they are all empty. */
  readonly id?: number | null;
}

export const boxesIn = (results: readonly { boxes: Float64Array }[]): Box[] =>
  results.flatMap(({ boxes }) =>
    Array.from({ length: boxes.length / 4 }, (_, at) => [...boxes.subarray(4 * at, 4 * at + 4)] as Box),
  );

export class PatchPacker {
  private readonly corners = new DoubleList();
  private readonly records = new TextList();

  get boxes(): Float64Array {
    return this.corners.contents().slice();
  }

  add({ geometry, values }: Required<Feature>): void {
    for (const value of boxOf(geometry.parts)) this.corners.push(value);
    appendRecord(this.records.buffer, [], geometry, values);
    this.records.close();
  }

  block(): Uint8Array {
    return copyOf(Buffer.concat(pack<PatchBlock>({ boxes: this.boxes, records: this.records.texts() })));
  }
}

/** Checks the features that parcels are laid against, and packs them to be broadcast. */
export const readPatches = kernel<PatchParams, PatchesRead, FeaturePiece>(
  import.meta.url,
  'readPatches',
  ({ listRejects, onlyAreas, id }) =>
    featureTask(listRejects, (reader, task) => {
      const [packer, listed] = [new PatchPacker(), [] as ListedPatch[]];
      reader.forEach((given, record, row) => {
        const values = reader.values(record);
        if (id !== undefined)
          listed.push({
            id: id === null ? '' : idOf(values[id]),
            row,
            source: reader.piece.source,
            isKept: false,
          });
        const geometry =
          onlyAreas || given?.dimension === 2 ? areaGeometry(reader.shape(given).parts) : given;
        if (!geometry) throw new BadGeometry('no_geometry');
        packer.add({ geometry, values });
        if (id !== undefined) listed.at(-1)!.isKept = true;
      });
      const { boxes } = packer;
      if (boxes.length > 0) task.emit(PATCHES, task.partition, [packer.block()]);
      return { ...reader.finish(), boxes, listed };
    }),
);

export interface Patch<Prepared> {
  /** In the order of the input. */
  readonly number: number;
  readonly prepared: Prepared;
  readonly values: Value[];
}

/** Past this many bytes of records, what has been prepared is dropped, to be prepared again when needed. */
const PREPARED_BYTES = 2 ** 24;

/** Finds patches by their boxes, and prepares each when it is first met. */
export class PatchIndex<Prepared> {
  private readonly places: [block: PatchBlock, at: number][] = [];
  private readonly tree?: Flatbush;
  private readonly ready = new Map<number, Patch<Prepared>>();
  private readyBytes = 0;
  private largest = 0;

  constructor(
    blocks: Iterable<Uint8Array>,
    private readonly prepare: (geometry: Geometry) => Prepared,
  ) {
    for (const block of unpackEach<PatchBlock>(blocks))
      for (let at = 0; at < block.records.count; at++) this.places.push([block, at]);
    if (this.places.length === 0) return;
    this.tree = new Flatbush(this.places.length);
    for (const [{ boxes }, at] of this.places)
      this.tree.add(boxes[4 * at], boxes[4 * at + 1], boxes[4 * at + 2], boxes[4 * at + 3]);
    this.tree.finish();
  }

  /** For the blocks of a task's input, each of which is good only until the next. */
  static of<Prepared>(
    blocks: Iterable<Uint8Array>,
    prepare: (geometry: Geometry) => Prepared,
  ): PatchIndex<Prepared> {
    return new PatchIndex(
      Array.from(blocks, (block) => copyOf(block)),
      prepare,
    );
  }

  get count(): number {
    return this.places.length;
  }

  numbersNear(box: Box): number[] {
    return this.tree?.search(box[0], box[1], box[2], box[3]) ?? [];
  }

  /** The patches whose boxes meet this one, in order. */
  near(box: Box): Patch<Prepared>[] {
    const numbers = this.numbersNear(box);
    sortFew(numbers, (a, b) => a - b);
    return mapped(numbers, (number) => this.at(number));
  }

  at(number: number): Patch<Prepared> {
    return this.ready.get(number) ?? this.load(number);
  }

  private load(number: number): Patch<Prepared> {
    const [{ records }, at] = this.places[number];
    this.largest = Math.max(this.largest, records.byteLength(at));
    if (this.readyBytes > PREPARED_BYTES + 16 * this.largest) {
      this.ready.clear();
      this.readyBytes = 0;
    }
    this.readyBytes += records.byteLength(at);
    const [record] = recordsIn(records.bytes.subarray(records.starts[at], records.starts[at + 1]));
    const patch = { number, prepared: this.prepare(record.geometry()!), values: record.values() };
    this.ready.set(number, patch);
    return patch;
  }
}
