import { basename } from 'node:path';
import { clamp, sum } from '../../columns/sort.js';
import { settle } from '../../command/spec.js';
import type { SplitSource, Stage } from '../../engine/engine.js';
import { inputError, usageError } from '../../errors.js';
import type { VectorSource } from '../../formats/features/source.js';
import { crsNamed } from '../../geo/crs.js';
import { datumShiftOf } from '../../geo/datum-shift.js';
import { type Box, TYPE_NAMES } from '../../geo/geometry.js';
import type { Summary } from '../../run/options.js';
import { type Run, runJob } from '../../run/run.js';
import { addressOf, isIndexUrl } from '../../services/search.js';
import { openVectors } from '../../table/features/open.js';
import { type FeaturePlan, planFeatures } from '../../table/features/plan.js';
import type { Input } from '../../table/spec.js';
import { plural } from '../../wording.js';
import { indexDestination } from './index/destination.js';
import { parseBox } from './measures.js';
import { chooseLevel, defaultExtent } from './quadtree.js';
import { requireField, scanFeatures } from './read/input.js';
import { MAX_LEVEL, PARCELS_LOAD, type ParcelsLoadOptions } from './specs.js';
import { fileDestination } from './store/destination.js';
import { displacement } from './store/identity.js';
import { requireStore } from './store/open.js';
import {
  CHECKED,
  type Checked,
  checkFeatures,
  type CheckParams,
  type Coded,
  codeFeatures,
} from './store/stages.js';
import type { Held } from './store/store.js';

const FEATURES_TO_JUDGE_IDS = 10;
/** The calling thread decodes the files and writes the store, and leaves as much garbage as any other. */
const OWN_MEMORY = 100e6;

function parseExtent(given: ParcelsLoadOptions['extent']): Box | undefined {
  const box = given === undefined ? undefined : parseBox('--extent', given);
  if (box && (box[0] === box[2] || box[1] === box[3]))
    throw usageError('--extent: it must have a width and a height.');
  return box;
}

const ID_FAULTS = ['duplicate_id', 'missing_id', 'placeholder_id', 'masked_id', 'rounded_id'];

function requireTellingIds({ ledger: { rows, rejected } }: Run, name: string): void {
  const reasons = ID_FAULTS.filter((reason) => rejected[reason]);
  const count = sum(reasons.map((reason) => rejected[reason]));
  if (count > rows / 2 && (rows >= FEATURES_TO_JUDGE_IDS || count === rows))
    throw inputError(
      `--id ${name}: most features have none, or share theirs with another (${reasons.join(', ')}), so nothing was loaded. Name an attribute that tells features apart.`,
    );
}

/** A few ids that come twice in a file are slips, and are rejected. Many show that it joins areas which each have their own. */
function requireSamePlaces({ ledger: { rows } }: Run, store: string, results: readonly Coded[]): void {
  const all = results.map(({ displaced }) => displaced);
  const [byOther, byOwn] = [sum(all.map((one) => one.byOther)), sum(all.map((one) => one.byOwn))];
  if (byOther > 0 || (byOwn > 1 && byOwn > rows / 10))
    throw displacement(store, byOther + byOwn, all.find(({ example }) => example)!.example!);
}

/** Reads what the load takes out of the store. Those features are no input rows. */
function checkHeld(
  { engine }: Run,
  held: Held,
  stored: SplitSource<FeaturePlan>,
  params: CheckParams,
  loaded: readonly Checked[],
): Promise<Stage<Checked>> {
  const keys = { ids: loaded.flatMap((one) => one.keys.ids), boxes: loaded.flatMap((one) => one.keys.boxes) };
  const own = { ...params, firstPiece: loaded.length, listsKeys: false };
  return engine.map('read', checkFeatures, own, [{ ...stored, ...held.features(keys) }]);
}

/** Builds a store, or adds to one. A file changes whole or not at all; a load into an index can be run again. */
export async function parcelsLoad(input: Input, given: ParcelsLoadOptions): Promise<{ summary: Summary }> {
  const options = settle(PARCELS_LOAD, given);
  const [store, givenCrs, givenExtent] = [
    requireStore(options),
    crsNamed('--crs', options.crs),
    parseExtent(options.extent),
  ];

  const { summary, rows } = await runJob(
    { ...options, output: undefined },
    async (run) => {
      const destination = isIndexUrl(store)
        ? await indexDestination(run, addressOf(store, options), options.replace === true)
        : await fileDestination(run, store);
      const { facts: old, isIndex = false } = destination;
      const files = await openVectors(run, input, { ...options, id: options.id ?? old?.id, keepsZm: true });
      // The store's own fields come first, whether or not its features are read.
      const stored: VectorSource[] = old
        ? [
            {
              name: store,
              fields: old.fields,
              crs: old.crs,
              isStored: true,
              estimatedSize: 0,
              splits: () => [],
            },
          ]
        : [];
      const all = planFeatures(
        [...stored, ...files],
        {
          given: givenCrs,
          flag: '--crs',
          onto: old && { name: store, crs: old.crs },
          shift: datumShiftOf(options),
        },
        run.notes,
      );
      const features = { ...all, sources: all.sources.slice(stored.length) };
      const { fields, crs } = features;
      const idName = options.id ?? old?.id;
      for (const file of idName === undefined ? [] : files)
        requireField(
          options.id === undefined ? `${file.name}: the store's --id` : `${file.name}: --id`,
          file.fields,
          idName!,
        );
      const id = idName === undefined ? undefined : requireField('--id', fields, idName);
      if (old?.id !== undefined && fields[id!].name !== old.id)
        throw usageError(
          `--id ${idName}: the features of ${store} are known by ${old.id}. Leave --id out, or load into a new store.`,
        );
      const extent = givenExtent ?? old?.extent ?? defaultExtent(crs);
      const { listRejects, limits } = run;
      const bytes = sum(features.sources.map((source) => source.estimatedSize));
      const keepsLevel = old && old.types.length > 0 && String(extent) === String(old.extent);
      const isRearranged =
        !keepsLevel ||
        (options.level ?? old.level) !== old.level ||
        (id !== undefined) !== (old.id !== undefined);
      const held = destination.hold?.(bytes, isRearranged);
      const partitions = Math.ceil(
        clamp(
          (bytes + (held?.estimatedSize ?? 0)) / Math.min(limits.taskMemory, 2 ** 25),
          2 * limits.threads,
          1024,
        ),
      );

      const match = id !== undefined ? 'id' : isIndex || old || files.length > 1 ? 'content' : undefined;
      const contentKeys = match === 'content' ? fields.map(({ name }) => name) : undefined;
      const checking = {
        extent,
        id,
        partitions,
        listRejects,
        contentKeys,
        firstPiece: 0,
        listsKeys: held?.needsKeys === true,
      };
      const loaded = await scanFeatures(run, 'read', checkFeatures, checking, features);
      const taken = held && (await checkHeld(run, held, all.sources[0], checking, loaded.results));
      const checked = [...(taken?.results ?? []), ...loaded.results];
      const levels = Array.from({ length: MAX_LEVEL + 1 }, (_, level) =>
        sum(checked.map((result) => result.levels[level])),
      );
      const level = options.level ?? (keepsLevel ? old.level : chooseLevel(levels));
      const isWhole = held?.needsKeys === false;
      const found = new Set([
        ...(isWhole ? [] : (old?.types ?? [])),
        ...checked.flatMap((result) => result.types),
      ]);
      Object.assign(run.ledger.counts, {
        repaired: run.ledger.counts.repaired ?? 0,
        features: 0,
        with_one_code: 0,
        level,
      });
      const sources = [
        ...loaded.results.map(({ source }) => source),
        ...(taken?.results.map(() => -1) ?? []),
      ];
      const records = [taken, loaded].flatMap((stage) => stage?.output(CHECKED) ?? []);
      const coded = await run.engine.group(
        'sort',
        codeFeatures,
        { extent, level, match, isIndex, sources, listRejects },
        { inputs: { [CHECKED]: records }, consumes: true },
      );
      for (const dataset of records) dataset.release();
      run.account(coded);
      if (idName !== undefined) requireTellingIds(run, idName);
      if (options.replace !== true) requireSamePlaces(run, store, coded.results);

      run.progress({ stage: 'store' });
      const types = TYPE_NAMES.filter((type) => found.has(type));
      await destination.write(
        {
          format: destination.format,
          extent,
          level,
          crs,
          fields,
          id: id === undefined ? undefined : fields[id].name,
          types,
        },
        () => run.sorted([coded]),
        files.map(({ name }) => basename(name)),
      );
      // An index does not tell how many it had.
      if (isIndex) delete run.ledger.counts.replaced;
      const { outside_extent: outside } = run.ledger.counts;
      if (outside)
        run.notes.push(
          `The extent leaves out ${plural(outside, 'feature')}, filed under the nearest cells. Searches find them, but more slowly; a wider --extent mends that.`,
        );
      if (!crs)
        run.notes.push(
          'The store has no coordinate system, so parcels clip and parcels watch will need --crs. To give it one, load the files into a new store with --crs.',
        );
      return { format: run.format([]), rows: [] };
    },
    { ownMemory: OWN_MEMORY },
  );
  // Reading to the end frees the run's files.
  await rows[Symbol.asyncIterator]().next();
  return { summary };
}
