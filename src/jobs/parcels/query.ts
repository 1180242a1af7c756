import { ByteBuffer } from '../../columns/bytes.js';
import { sum } from '../../columns/sort.js';
import { settle } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import { usageError } from '../../errors.js';
import { crsNamed } from '../../geo/crs.js';
import { datumShiftOf } from '../../geo/datum-shift.js';
import { BadGeometry, type Box, boxOf, type Geometry, ringAround } from '../../geo/geometry.js';
import { without } from '../../geo/ordinates.js';
import { figureOf, intersects } from '../../geo/overlay/intersects.js';
import { reproject } from '../../geo/reprojection.js';
import type { Result } from '../../run/options.js';
import { liveRows } from '../../run/rows.js';
import { type Answer, type Run, runJob } from '../../run/run.js';
import { ROWS } from '../../formats/encode/sorted.js';
import { type GeoJsonFeature, joinFields } from '../../formats/features/layer.js';
import { type FeaturePiece, moveFor, planFeatures } from '../../table/features/plan.js';
import { openVectors } from '../../table/features/open.js';
import { featureTask, type FeaturesRead } from '../../table/features/reader.js';
import { FeatureEncoder, type FeatureFormat } from '../../formats/features/encoder.js';
import { boxesIn, PATCHES, PatchIndex, readPatches } from './clip/patches.js';
import { type Condition, parseCondition, testOf } from './conditions.js';
import { requireField, scanFeatures } from './read/input.js';
import { parseBox, parseNumbers } from './measures.js';
import { MAX_LEVEL, PARCELS_QUERY, type ParcelsQueryOptions } from './specs.js';
import { openStore, requireStore } from './store/open.js';
import { codesIn, type EntryLabel, layerOf, sourceOf } from './store/store.js';

interface QueryParams {
  readonly format: FeatureFormat;
  readonly places: readonly Geometry[];
  readonly hasPatches: boolean;
  readonly code?: string;
  readonly where: Map<number, Condition[]>;
  readonly drops: [z: boolean, m: boolean];
}

export const testFeatures = kernel<QueryParams, FeaturesRead & { guarded: number }, FeaturePiece>(
  import.meta.url,
  'testFeatures',
  ({ format, places, hasPatches, code, where, drops }, broadcast) => {
    const figures = places.map(figureOf);
    const tests = Array.from(where, ([field, conditions]) => [field, testOf(conditions)] as const);
    const patches = hasPatches ? new PatchIndex(broadcast(PATCHES), figureOf) : undefined;
    const isThere = (geometry: Geometry | undefined): boolean => {
      if (!patches && figures.length === 0) return true;
      if (!geometry) return false;
      const own = figureOf(geometry);
      return (
        figures.every((figure) => intersects(own, figure)) &&
        (patches?.near(own.shape.box).some(({ prepared }) => intersects(own, prepared)) ?? true)
      );
    };
    return featureTask(false, (reader, task) => {
      const out = new ByteBuffer();
      const encoder = new FeatureEncoder(out, format);
      reader.forEach((geometry, record) => {
        const [codes, values] = [codesIn(record.label as EntryLabel), reader.values(record)];
        if (code !== undefined && !codes.some((own) => own.startsWith(code) || code.startsWith(own))) return;
        for (const [field, test] of tests) if (!test(values[field])) return;
        if (!isThere(geometry)) return;
        const kept = geometry?.zm && drops.includes(true) ? without(geometry, ...drops) : geometry;
        encoder.add({ geometry: kept, values: [...values, codes] });
        reader.count('features');
      });
      if (out.length > 0) task.emit(ROWS, task.partition, [out.contents()]);
      return { ...reader.finish(), guarded: encoder.guarded };
    });
  },
);

/** In another system a box has curved sides, so each gets this many edges. */
const EDGES_A_SIDE = 32;

function boxGeometry(box: Box, edges: number): Geometry {
  const corners = ringAround(box);
  const ring = corners.slice(0, 2);
  for (let at = 0; at < 8; at += 2) {
    for (let step = 1; step < edges; step++)
      ring.push(
        ...[at, at + 1].map((axis) => corners[axis] + ((corners[axis + 2] - corners[axis]) * step) / edges),
      );
    ring.push(corners[at + 2], corners[at + 3]);
  }
  return { dimension: 2, isMulti: false, parts: [[ring]] };
}

const conditionsOf = ({ where = [] }: ParcelsQueryOptions): Condition[] => [where].flat().map(parseCondition);

async function query(run: Run, options: ParcelsQueryOptions): Promise<Answer> {
  const { bbox, point, code } = options;
  const store = await openStore(run, options);
  const { fields, crs } = store.facts;
  const [given, shift] = [crsNamed('--crs', options.crs), datumShiftOf(options)];
  const placing = { given, flag: '--crs', onto: { name: store.name, crs }, shift };
  const move =
    given && (bbox ?? point) !== undefined ? moveFor('the place', given, placing, run.notes) : undefined;
  const places: Geometry[] = [];
  if (point !== undefined)
    places.push({ dimension: 0, isMulti: false, parts: [[parseNumbers('--point', point, 'x,y')]] });
  if (bbox !== undefined) places.push(boxGeometry(parseBox('--bbox', bbox), move ? EDGES_A_SIDE : 1));
  try {
    if (move) places.splice(0, 2, ...places.map((place) => reproject(move, place)));
  } catch (error) {
    if (!(error instanceof BadGeometry)) throw error;
    throw usageError(
      `Cannot move ${move!.subject}: it lies outside one of them. Positions are x,y (longitude first).`,
    );
  }
  const where = new Map<number, Condition[]>();
  for (const condition of conditionsOf(options)) {
    const field = requireField('--where', fields, condition.column);
    where.set(field, [...(where.get(field) ?? []), condition]);
  }

  run.ledger.counts.features = 0;
  const files =
    options.intersects === undefined ? undefined : await openVectors(run, options.intersects, options);
  const params = { listRejects: run.listRejects, onlyAreas: false };
  const read =
    files &&
    (await scanFeatures(run, 'patches', readPatches, params, planFeatures(files, placing, run.notes)));
  const boxes = places.length > 0 ? [boxOf(places[0].parts)] : read && boxesIn(read.results);
  const place = boxes ? { boxes } : code === undefined ? undefined : { code };
  // The answer has to come to this process anyway, so no executor need reach an index.
  const source = { ...sourceOf(store, place), remoteSplits: undefined };
  const input = planFeatures([source], { flag: '--crs' }, run.notes);
  const format = run.featureFormat(
    {
      ...layerOf(store.facts),
      fields: joinFields(fields, [{ name: 'codes', type: 'list' }]),
    },
    shift,
    options.toCrs,
  );
  const rows = liveRows(run.engine, async (drain) => {
    const drops: QueryParams['drops'] = [options.dropZ === true, options.dropM === true];
    const tests = { format, places, hasPatches: read !== undefined, code, where, drops };
    const broadcast = read && { [PATCHES]: read.output(PATCHES) };
    const stage = await scanFeatures(run, 'query', testFeatures, tests, input, { drain, broadcast });
    run.guarded += sum(stage.results.map(({ guarded }) => guarded));
    if (run.ledger.counts.features === 0)
      run.notes.push(
        `No feature meets the conditions.${places.length > 0 && !given ? " Positions are x,y (longitude first) in the store's system, unless --crs names another." : ''}`,
      );
    return stage.output(ROWS);
  });
  return { format, rows, isLive: true };
}

/** The features of a store that meet some conditions, each with its `codes`. */
export async function parcelsQuery(given: ParcelsQueryOptions): Promise<Result<GeoJsonFeature>> {
  const options = settle(PARCELS_QUERY, given);
  requireStore(options);
  const code = options.code === undefined ? undefined : String(options.code);
  if (code !== undefined && !new RegExp(`^[1-4]{1,${MAX_LEVEL}}$`).test(code))
    throw usageError(`--code ${code}: a code has up to ${MAX_LEVEL} digits, each from 1 to 4.`);
  conditionsOf(options);
  if (options.bbox !== undefined) parseBox('--bbox', options.bbox);
  if (options.point !== undefined) parseNumbers('--point', options.point, 'x,y');
  return runJob(options, (run) => query(run, { ...options, code }), { features: true });
}
