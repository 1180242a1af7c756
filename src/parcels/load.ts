import { closeSync, fsyncSync, openSync, statSync } from 'node:fs';
import { clamp, sum } from '../columns/sort.js';
import { inputError, usageError } from '../errors.js';
import { crsNamed } from '../geo/crs.js';
import { type Box, TYPE_NAMES } from '../geo/geometry.js';
import type { RunOptions, Summary } from '../run/options.js';
import { type Run, runJob } from '../run/run.js';
import { identityOf } from '../table/files.js';
import type { RowChunks } from '../table/sink.js';
import type { Input } from '../table/spec.js';
import { plural, wholeNumber } from '../table/units.js';
import { planFeatures } from '../vector/plan.js';
import { openVectors } from '../vector/read/open.js';
import type { VectorSource } from '../vector/read/source.js';
import { type ParcelsInputOptions, requireField, scanFeatures } from './input.js';
import { parseBox } from './measures.js';
import { chooseLevel, defaultExtent, MAX_LEVEL } from './quadtree.js';
import { encodeStore, FileStore } from './store/file-store.js';
import { requireStore, type StoreOptions } from './store/open.js';
import { CHECKED, checkFeatures, codeFeatures } from './store/stages.js';
import { sourceOf, STORE_FORMAT, type StoreFacts } from './store/store.js';

export interface ParcelsLoadOptions extends Omit<RunOptions, 'output'>, ParcelsInputOptions, StoreOptions {
  store: string;
  /** The attribute that names a feature. A feature replaces the stored one of its id. The store remembers it. */
  id?: string;
  /** The depth of the codes. By default the first load chooses it, so that most features have one code. */
  level?: number;
  /** The root cell, as `minX,minY,maxX,maxY`. The default is the world, or more than a projected system can reach. */
  extent?: string | readonly number[];
}

/** Where a load goes. */
export interface Destination {
  /** Of the store as it is. */
  readonly facts?: StoreFacts;
  /** What it holds, if all of that has to be written again. */
  readonly held?: VectorSource;
  write(facts: StoreFacts, entries: RowChunks): Promise<void>;
}

function fileDestination(run: Run, path: string): Destination {
  const file = run.outputFile('--store', path);
  if (file.isDevice) throw usageError(`--store ${path}: a store must be an ordinary file.`);
  const current = (): string | undefined => {
    const stats = statSync(file.target, { bigint: true, throwIfNoEntry: false });
    return stats?.size ? identityOf(stats) : undefined;
  };
  const old = current() === undefined ? undefined : new FileStore(path);
  run.temp.onRemove(() => old?.close());
  file.beforeCommit = () => {
    if (current() !== old?.identity)
      throw inputError(
        `--store ${path}: another load changed the store meanwhile, so this one changed nothing. Run it again.`,
      );
  };
  return {
    facts: old?.facts,
    held: old && sourceOf(old),
    async write(facts, entries) {
      await file.write(encodeStore(facts, entries), run.signal);
      // Otherwise a power cut could leave the new name on a file that is not whole.
      const descriptor = openSync(file.draft, 'r+');
      fsyncSync(descriptor);
      closeSync(descriptor);
    },
  };
}

function parseExtent(given: ParcelsLoadOptions['extent']): Box | undefined {
  const box = given === undefined ? undefined : parseBox('--extent', given);
  if (box && (box[0] === box[2] || box[1] === box[3]))
    throw usageError('--extent: it must have a width and a height.');
  return box;
}

/** Builds a store, or adds to one. It changes whole or not at all. */
export async function parcelsLoad(input: Input, options: ParcelsLoadOptions): Promise<{ summary: Summary }> {
  const [store, given, givenExtent] = [
    requireStore(options),
    crsNamed('--crs', options.crs),
    parseExtent(options.extent),
  ];
  if (options.level !== undefined) wholeNumber('--level', options.level, 1, MAX_LEVEL);

  const { summary, rows } = await runJob({ ...options, output: undefined }, async (run) => {
    const destination = fileDestination(run, store);
    const { facts: old, held } = destination;
    const files = await openVectors(run, input, options);
    const features = planFeatures(
      held ? [held, ...files] : files,
      { given, flag: '--crs', onto: old && { name: store, crs: old.crs } },
      run.notes,
    );
    const { fields, crs } = features;
    const idName = options.id ?? old?.id;
    for (const file of idName === undefined ? [] : files)
      requireField(`${file.name}: --id`, file.fields, idName!);
    const id = idName === undefined ? undefined : requireField('--id', fields, idName);
    const extent = givenExtent ?? old?.extent ?? defaultExtent(crs);
    const { listRejects, limits } = run;
    const bytes = sum(features.sources.map((source) => source.estimatedSize));
    const partitions = Math.ceil(
      clamp(bytes / Math.min(limits.taskMemory, 2 ** 25), 2 * limits.threads, 1024),
    );

    const checked = await scanFeatures(
      run,
      'read',
      checkFeatures,
      { extent, id, partitions, listRejects },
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
      { extent, level, hasIds: id !== undefined, listRejects },
      { inputs: { [CHECKED]: checked.output(CHECKED) } },
    );
    checked.output(CHECKED).release();
    run.account(coded);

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
      run.sorted([coded]),
    );
    const { outside_extent: outside } = run.ledger.counts;
    if (outside)
      run.notes.push(
        `The extent leaves out ${plural(outside, 'feature')}, filed under the nearest cells. Searches find them, but more slowly; a wider --extent mends that.`,
      );
    if (!crs)
      run.notes.push(
        'The store has no coordinate system, so its areas will be planar. To give it one, load the files into a new store with --crs.',
      );
    return { format: run.format([]), rows: [] };
  });
  // Reading to the end frees the run's files.
  await rows[Symbol.asyncIterator]().next();
  return { summary };
}
