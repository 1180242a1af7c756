import { inputError, oneOf, usageError } from '../errors.js';
import type { OpenContext } from '../formats/context.js';
import type { VectorOptions } from '../formats/features/source.js';
import type { FoundFile, TableRequest } from '../formats/format.js';
import { withAllKeys } from '../formats/json/json-keys.js';
import { findInputs, unpacked } from '../formats/open.js';
import { type Text, textOfRows } from '../formats/source.js';
import { isSameCrs } from '../geo/crs.js';
import { encodingNamed } from '../io/encoding.js';
import type { PointOptions } from './features/points.js';
import { findHeading, type Heading, type Wanted } from './heading/header.js';
import { mapFor } from './heading/roles.js';
import { type OpenOptions, planText, type Source } from './plan.js';
import type { Input, TableSpec } from './spec.js';
import { PlanCache } from './plan-cache.js';
import { periodOf } from './time/sample-period.js';
import { withGridNames } from './values/system.js';

const FEW_FILES = 16;

export function pathsOf(input: Input): readonly string[] | undefined {
  if (typeof input === 'string') return [input];
  if (input === null || typeof input !== 'object') throw usageError('Give a path, a list of paths, or rows.');
  const isPaths = Array.isArray(input) && input.length > 0 && input.every((item) => typeof item === 'string');
  return isPaths ? input : undefined;
}

/** Whether a table has what a job wants of it, so that its geometry is not needed. */
export function servesWithoutGeometry({ missing, shape, cells }: Heading): boolean {
  return missing.length === 0 && !shape.lastResort && ('lon' in cells || !('lon' in shape.roles));
}

/** A file as a table. A workbook may give several, one a sheet. */
export async function textsOf(
  context: OpenContext,
  file: FoundFile,
  wanted: Wanted,
  options: Partial<TableRequest> & PointOptions & VectorOptions,
): Promise<Text[]> {
  const { format, folderColumns } = file;
  const { prefix, orLines, jsonPaths, converters } = wanted.spec;
  if (format.table) {
    const texts = await (
      await format.table()
    )(context, file, {
      ...options,
      jsonPaths,
      converters,
      sheetPrefix: prefix,
      mayBeLines: orLines === 'sets',
      periodOf: periodOf(wanted, options as OpenOptions),
      hasRoles: (text) => findHeading(text.head, text, wanted)?.missing.length === 0,
    });
    const heading = texts[0]?.holdsFeatures ? findHeading(texts[0].head, texts[0], wanted) : undefined;
    if (!heading || servesWithoutGeometry(heading)) return texts;
  }
  const [read, { pointTable }] = await Promise.all([format.layer!(), import('./features/points.js')]);
  const [layer] = await read(context, file, { ...options, map: undefined });
  return [{ ...(await pointTable(layer, options, context.notes)), folderColumns }];
}

/** The metres of two grids cannot be compared. */
function checkGrid(first: Text, text: Text): void {
  if (!isSameCrs(first.grid!, text.grid!))
    throw inputError(
      `${text.name}: it is on another grid than ${first.name}. Bring them to one coordinate system, or leave out any --planar.`,
    );
}

/** Finds out how each file of an input is to be read, and fails early on those that cannot be. */
export async function openTable(
  context: OpenContext,
  input: Input,
  spec: TableSpec,
  options: OpenOptions,
): Promise<Source[]> {
  const layouts = Object.keys(spec.layouts ?? {});
  const layout = options.layout === undefined ? undefined : oneOf('--layout', options.layout, layouts);
  const wanted = {
    spec: options.crs === undefined ? spec : withGridNames(spec),
    layout,
    map: mapFor(spec, options.map),
  };
  // An unknown name is refused before any file is looked for.
  encodingNamed(options.encoding);
  const paths = pathsOf(input);
  if (!paths) {
    const text = await withAllKeys(context, await textOfRows(input as Iterable<object>));
    const source = planText(text, wanted, options);
    return source ? [source] : [];
  }

  const asked = {
    ...options,
    wanted: 'table',
    takesAnyTable: true,
    isData: (name: string) => !spec.passOver?.test(name),
  } as const;
  const files = await findInputs(context, paths, asked);
  const sources: Source[] = [];
  const empty: string[] = [];
  const plans = new PlanCache();
  let onGrid: Text | undefined;
  for (const file of files) {
    context.signal?.throwIfAborted();
    const alike = plans.find(file);
    if (alike) {
      sources.push(alike);
      continue;
    }
    for await (const found of unpacked(context, file, asked)) {
      for (const text of await textsOf(context, found, wanted, options)) {
        if (text.grid) checkGrid((onGrid ??= text), text);
        const source = planText(text, wanted, options);
        if (source) sources.push(source);
        else empty.push(text.name);
        if (source && files.length > FEW_FILES) plans.add(source, file);
      }
    }
  }
  if (sources.length === 0) {
    if (/\.(geo)?json(\.\w+)?$/i.test(empty[0]))
      throw inputError(
        `${empty[0]}: found no rows. JSON should be an array of flat objects, or have one under "data".`,
      );
    throw inputError(`${empty[0]}: the file is empty: it has no rows. Check the export that made it.`);
  }
  if (empty.length > 0) context.notes.push(`Passed over ${empty.length} empty file(s), such as ${empty[0]}.`);
  return sources;
}

/** Without `--timezone`, the zone that all the files say they are in stands for it. */
export function inNotedZone(sources: Source[], given?: string): { sources: Source[]; timezone?: string } {
  const zone = sources.at(0)?.zone;
  if (given !== undefined || !zone || sources.some((source) => source.zone !== zone))
    return { sources, timezone: given };
  const inZone = (source: Source): Source => ({
    ...source,
    plan: { ...source.plan, times: { ...source.plan.times, zone } },
  });
  return { sources: sources.map(inZone), timezone: zone };
}
