import { ByteBuffer, textOf } from '../../../columns/bytes.js';
import { CitytraceError } from '../../../errors.js';
import { FeatureEncoder, moveToWgs84 } from '../../../formats/features/encoder.js';
import type { Field, SourceFeature } from '../../../formats/features/layer.js';
import { appendRecord, recordsIn } from '../../../formats/features/records.js';
import { featuresOf } from '../../../formats/features/source.js';
import { bareLine, GeoJsonRecords } from '../../../formats/geojson/read.js';
import { featureFormat, NO_SINK } from '../../../formats/sink.js';
import type { Crs } from '../../../geo/crs-plain.js';
import { crsNamed } from '../../../geo/crs.js';
import { type DatumShift, datumShiftOf } from '../../../geo/datum-shift.js';
import { areaGeometry } from '../../../geo/geometry.js';
import { withGeos } from '../../../geo/overlay/geos.js';
import { Unavailable } from '../../../services/outage.js';
import type { LiveRun } from '../../../stream/live.js';
import { moveFor, type Placing, planFeatures } from '../../../table/features/plan.js';
import { FeatureReader } from '../../../table/features/reader.js';
import { addTally, type ListedReject, listedRejects, type Tally } from '../../../table/rejects.js';
import { Clipper, layerOfParts } from '../clip/clipper.js';
import { boxesIn, PatchPacker } from '../clip/patches.js';
import { IndexStore } from '../index/index-store.js';
import { areaRuleFor } from '../measures.js';
import type { ParcelsWatchOptions } from '../specs.js';
import { connectStore } from '../store/open.js';
import { type ParcelStore, requireNoOwnCrs, sourceOf } from '../store/store.js';

/** One record of a stream: a feature, a bare geometry or a collection. */
export interface Message {
  /** The stream or the partition, and the line or the offset in it. */
  readonly file: string;
  readonly row: number;
  readonly text: string;
}

export interface Outcome {
  /** Each piece as a line of GeoJSON, with an id that is the same whenever its message is read. */
  readonly pieces: { id: string; line: string }[];
  readonly messages: { file: string; rows: number; rejected: ListedReject[] }[];
  readonly counts: Tally;
}

const NO_SHIFT = 'Patches on a datum with no known shift are rejected as bad_crs. --datum-shift gives one.';

/** Clips the store by one batch of patches after another. Each message keeps its own attributes and system. */
export class BatchClipper {
  private readonly said = new Set<string>();
  private readonly crs?: Crs;
  private readonly patchCrs?: Crs;
  private readonly shift?: DatumShift;

  constructor(
    private readonly run: LiveRun,
    private readonly options: ParcelsWatchOptions,
  ) {
    this.crs = crsNamed('--crs', options.crs);
    this.patchCrs = crsNamed('--patch-crs', options.patchCrs);
    this.shift = datumShiftOf(options);
  }

  /** Nothing is counted or written until all of it has succeeded. The store is opened afresh, so that loads take effect. */
  async clip(messages: readonly Message[]): Promise<Outcome> {
    const notes: string[] = [];
    const store = await connectStore(this.options, this.run.graceSignal);
    try {
      // A patch is taken only once, so its answer must not lack parcels.
      if (messages.length > 0 && store instanceof IndexStore && store.facts.loading)
        throw new Unavailable(
          `The load of ${store.facts.loading.join(', ')} into ${store.name} has not ended.`,
        );
      return await this.clipIn(store, messages, notes);
    } finally {
      await store.close();
      for (const note of notes) if (this.said.size < this.said.add(note).size) this.run.warn(note);
    }
  }

  private async clipIn(store: ParcelStore, messages: readonly Message[], notes: string[]): Promise<Outcome> {
    requireNoOwnCrs(store, this.crs);
    const onto = { name: store.name, crs: this.crs ?? store.facts.crs };
    const placing = { given: this.patchCrs, flag: '--patch-crs', onto, shift: this.shift };
    const outcome: Outcome = { pieces: [], messages: [], counts: {} };
    const [packer, out] = [new PatchPacker(), new ByteBuffer()];
    const rule = areaRuleFor(this.options, onto, this.patchCrs, notes);
    const move = moveToWgs84('the pieces', onto, this.shift, notes);
    // If the flag's system cannot be used, the run stops here, and not every patch is rejected.
    if (this.patchCrs) moveFor('a patch', this.patchCrs, placing, notes);
    /** By patch. */
    const origins: { id: string; count: number; fields: readonly Field[]; encoder?: FeatureEncoder }[] = [];
    for (const message of messages) {
      const { rows, rejected, counts, fields, patches } = await this.read(message, placing, notes);
      const origin = { id: `${message.file}/${message.row}`, count: 0, fields };
      for (const patch of patches) {
        packer.add(patch);
        origins.push(origin);
      }
      addTally(outcome.counts, { ...counts, patches: patches.length });
      outcome.messages.push({ file: message.file, rows, rejected });
    }
    if (origins.length === 0) return outcome;

    const clipper = new Clipper([packer.block()], rule);
    const parcels = sourceOf(store, { boxes: boxesIn([packer]) });
    const [{ plan }] = planFeatures(
      [parcels],
      { given: this.crs, flag: '--crs', isMeasured: true },
      notes,
    ).sources;
    const cut = withGeos((features: () => Iterable<SourceFeature>) => {
      const reader = new FeatureReader(
        { partition: 0, emit: () => {} },
        { plan, source: 0 },
        features(),
        false,
      );
      const found: [patch: number, ...Parameters<FeatureEncoder['add']>][] = [];
      reader.forEach((geometry, record) => {
        if (geometry?.dimension !== 2) return;
        const parcel = reader.shape(geometry);
        const parts = clipper.pieces(parcel);
        if (parts.length > 0)
          clipper
            .features(parcel, reader.values(record), parts)
            .forEach((feature, at) => found.push([parts[at].patch!.number, feature]));
      });
      return { found, failed: reader.finish().rejected };
    });
    for await (const features of featuresOf(parcels)) {
      const { found, failed } = await cut(features);
      if (Object.keys(failed).length > 0)
        this.run.warn(
          `Some parcels could not be clipped (${JSON.stringify(failed)}). parcels clip --rejects lists them.`,
        );
      for (const [patch, feature] of found) {
        const origin = origins[patch];
        origin.encoder ??= new FeatureEncoder(out, {
          ...featureFormat(NO_SINK, layerOfParts(store.facts, origin.fields)),
          move,
        });
        out.length = 0;
        origin.encoder.add(feature);
        outcome.pieces.push({ id: `${origin.id}/${++origin.count}`, line: textOf(out.contents()) });
      }
    }
    outcome.counts.pieces = outcome.pieces.length;
    return outcome;
  }

  private readonly read = withGeos(({ row, text }: Message, placing: Placing, notes: string[]) => {
    const [records, bytes] = [new GeoJsonRecords('a patch'), new ByteBuffer()];
    const patches: Parameters<PatchPacker['add']>[0][] = [];
    try {
      for (const converted of records.convert(bareLine(text), () => row)) appendRecord(bytes, ...converted);
      const source = {
        name: 'a patch',
        fields: records.fields,
        crs: records.crs,
        splits: () => [],
        estimatedSize: 0,
      };
      const { fields, sources } = planFeatures([source], placing, notes);
      let rejected: ListedReject[] = [];
      const reader = new FeatureReader(
        { partition: 0, emit: (_, __, parts) => (rejected = listedRejects(parts)) },
        { plan: sources[0].plan, source: 0 },
        recordsIn(bytes.contents()),
        true,
      );
      reader.forEach((geometry, record) =>
        patches.push({ geometry: areaGeometry(reader.shape(geometry).parts), values: reader.values(record) }),
      );
      const { rows, counts } = reader.finish();
      // A lone feature is listed whole, so that it can be mended and sent again.
      return {
        rows,
        counts,
        fields,
        patches,
        rejected: rejected.map((one) => ({ ...one, line: row, text: rows === 1 ? text : one.text })),
      };
    } catch (error) {
      if (!(error instanceof CitytraceError)) throw error;
      if (error.message.includes('--datum-shift')) notes.push(NO_SHIFT);
      return {
        rows: 1,
        rejected: [{ reason: 'bad_crs', line: row, text }],
        counts: {},
        fields: [],
        patches: [],
      };
    }
  });
}

export function account(run: LiveRun, { messages, counts }: Outcome): void {
  for (const { file, rows, rejected } of messages) run.account(file, rows, rejected);
  addTally(run.ledger.counts, counts);
}
