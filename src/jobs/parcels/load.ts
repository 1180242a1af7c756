import { basename } from 'node:path';
import { clamp, sum } from '../../columns/sort.js';
import { settle } from '../../command/spec.js';
import { inputError, usageError } from '../../errors.js';
import type { VectorSource } from '../../formats/features/source.js';
import { crsNamed } from '../../geo/crs.js';
import { datumShiftOf } from '../../geo/datum-shift.js';
import { type Box, TYPE_NAMES } from '../../geo/geometry.js';
import type { Summary } from '../../run/options.js';
import { type Run, runJob } from '../../run/run.js';
import { addressOf, isIndexUrl } from '../../services/search.js';
import { openVectors } from '../../table/features/open.js';
import { planFeatures } from '../../table/features/plan.js';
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
import { CHECKED, checkFeatures, type Coded, codeFeatures } from './store/stages.js';
import { STORE_FORMAT } from './store/store.js';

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
        : fileDestination(run, store);
      const { facts: old, held, isIndex = false } = destination;
      const files = await openVectors(run, input, { ...options, id: options.id ?? old?.id, keepsZm: true });
      // The store's own fields come first, whether or not its features are read.
      const stored: VectorSource[] = old
        ? [
            held ?? {
              ...old,
              name: store,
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
      const features = { ...all, sources: all.sources.slice(held ? 0 : stored.length) };
      const { fields, crs } = features;
      const idName = options.id ?? old?.id;
      for (const file of idName === undefined ? [] : files)
        requireField(`${file.name}: --id`, file.fields, idName!);
      const id = idName === undefined ? undefined : requireField('--id', fields, idName);
      if (old?.id !== undefined && fields[id!].name !== old.id)
        throw usageError(
          `--id ${idName}: the features of ${store} are known by ${old.id}. Leave --id out, or load into a new store.`,
        );
      const extent = givenExtent ?? old?.extent ?? defaultExtent(crs);
      const { listRejects, limits } = run;
      const bytes = sum(features.sources.map((source) => source.estimatedSize));
      const partitions = Math.ceil(
        clamp(bytes / Math.min(limits.taskMemory, 2 ** 25), 2 * limits.threads, 1024),
      );

      const match = id !== undefined ? 'id' : isIndex || features.sources.length > 1 ? 'content' : undefined;
      const checked = await scanFeatures(
        run,
        'read',
        checkFeatures,
        {
          extent,
          id,
          partitions,
          listRejects,
          contentKeys: match === 'content' ? fields.map(({ name }) => name) : undefined,
        },
        features,
      );
      const levels = Array.from({ length: MAX_LEVEL + 1 }, (_, level) =>
        sum(checked.results.map((result) => result.levels[level])),
      );
      const keepsLevel = old && old.types.length > 0 && String(extent) === String(old.extent);
      const level = options.level ?? (keepsLevel ? old.level : chooseLevel(levels));
      const found = new Set([
        ...(held ? [] : (old?.types ?? [])),
        ...checked.results.flatMap((result) => result.types),
      ]);
      Object.assign(run.ledger.counts, { repaired: run.ledger.counts.repaired ?? 0, level });
      const coded = await run.engine.group(
        'sort',
        codeFeatures,
        { extent, level, match, isIndex, sources: checked.results.map(({ source }) => source), listRejects },
        { inputs: { [CHECKED]: checked.output(CHECKED) }, consumes: true },
      );
      checked.output(CHECKED).release();
      run.account(coded);
      if (idName !== undefined) requireTellingIds(run, idName);
      if (options.replace !== true) requireSamePlaces(run, store, coded.results);

      run.progress({ stage: 'store' });
      const types = TYPE_NAMES.filter((type) => found.has(type));
      await destination.write(
        {
          format: STORE_FORMAT,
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
