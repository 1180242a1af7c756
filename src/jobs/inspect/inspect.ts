import { tmpdir } from 'node:os';
import { textOf } from '../../columns/bytes.js';
import { divideMemory } from '../../engine/local/budget.js';
import { inputError, oneOf, usageError } from '../../errors.js';
import type { OpenContext } from '../../formats/context.js';
import { findFiles } from '../../formats/find-files.js';
import type { InputFile } from '../../io/files.js';
import { TempFolder } from '../../io/temp.js';
import { checkMap } from '../../table/heading/roles.js';
import { textsOf } from '../../table/open.js';
import { parsePeriod } from '../../table/time/settle.js';
import { unusedSheetNotes } from '../../table/unused-sheets.js';
import { plural } from '../../wording.js';
import { inspectFeatures } from './features.js';
import type { Inspection, InspectOptions } from './inspection.js';
import { ANY_TABLE, FEATURES, KINDS } from './kinds.js';
import { bestFit, inspectTable } from './table.js';

export type { Inspection, InspectOptions };

const FEATURE_FILE = /\.(shp|shx|dbf|zip|gpkg|fgb|geoparquet|geojson\w*)(\.gz|\.zst)?$/i;
const SIDECAR = /\.(shx|dbf|prj|cpg|csvt|sbn|sbx|qix|qml)$/i;
/** The files of a large folder are mostly alike. */
const MOST_FILES = 10;

async function inspectFile(
  context: OpenContext,
  file: InputFile,
  options: InspectOptions,
): Promise<Inspection[]> {
  const asFeatures = (sheet?: string): Promise<Inspection> =>
    inspectFeatures(context, file.name, { ...options, sheet });
  if (FEATURE_FILE.test(file.name)) return [await asFeatures()];
  const canReopen = file.size !== undefined;
  const wanted = { spec: ANY_TABLE, map: {} };
  const texts = await textsOf(context, file, wanted, { ...options, allColumns: true, onlyHeads: true });
  const found: Inspection[] = [];
  for (const text of texts) {
    const head = textOf(text.head).trim();
    const isGeoJson = text.syntax === 'json' && (head === '' || /"type"\s*:\s*"Feature"/.test(head));
    const fit = head === '' ? undefined : bestFit(text, options);
    if (canReopen && (isGeoJson || fit?.kind === FEATURES)) found.push(await asFeatures(text.sheet));
    else if (head !== '') found.push(inspectTable(file.name, text, fit, options));
  }
  if (found.length > 0) return found;
  throw inputError(`${file.name}: the file is empty: it has no rows. Check the export that made it.`);
}

/** Shows how files will be read, from their first rows. A workbook gives one answer for each sheet. */
export async function inspect(
  files: string | readonly string[],
  options: InspectOptions = {},
): Promise<Inspection[]> {
  const paths = [files].flat();
  if (paths.some((path) => typeof path !== 'string')) throw usageError('Give a path, or a list of paths.');
  parsePeriod(options);
  checkMap(
    KINDS.map(({ spec }) => spec).filter(({ prefix }) => !prefix),
    options.map,
  );
  if (options.layout !== undefined)
    oneOf('--layout', options.layout, [
      ...new Set(KINDS.flatMap(({ spec }) => Object.keys(spec.layouts ?? {}))),
    ]);
  const usedSheets = new Set<string>();
  const context: OpenContext = {
    limits: divideMemory(2 ** 30, 1),
    temp: new TempFolder(options.temp ?? tmpdir()),
    signal: options.signal,
    notes: [],
    usedSheets,
    claimInputs: () => Promise.resolve(),
  };
  try {
    const all = await findFiles(paths, options.signal);
    const data = all.filter(({ name }) => !SIDECAR.test(name));
    const inspections: Inspection[] = [];
    for (const file of (data.length > 0 ? data : all).slice(0, MOST_FILES)) {
      inspections.push(...(await inspectFile(context, file, options)));
      inspections.at(-1)!.notes.push(...context.notes.splice(0));
    }
    if (data.length > MOST_FILES)
      inspections.at(-1)!.notes.push(`Not shown: ${plural(data.length - MOST_FILES, 'more file')}.`);
    inspections.at(-1)?.notes.push(...unusedSheetNotes(options, usedSheets));
    return inspections;
  } finally {
    context.temp.remove();
  }
}
