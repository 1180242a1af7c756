import { tmpdir } from 'node:os';
import { textOf } from '../../columns/bytes.js';
import { settle } from '../../command/spec.js';
import { divideMemory } from '../../engine/local/budget.js';
import { inputError, oneOf, usageError } from '../../errors.js';
import type { OpenContext } from '../../formats/context.js';
import type { FoundFile } from '../../formats/format.js';
import { findInputs, rivalsShapefile, unpacked } from '../../formats/open.js';
import { TempFolder } from '../../io/temp.js';
import { checkMap } from '../../table/heading/roles.js';
import { servesWithoutGeometry, textsOf } from '../../table/open.js';
import { parsePeriod } from '../../table/time/settle.js';
import { unusedSheetNotes } from '../../table/unused-sheets.js';
import { plural } from '../../wording.js';
import { inspectFeatures } from './features.js';
import type { Inspection } from './inspection.js';
import { ANY_TABLE, FEATURES, KINDS } from './kinds.js';
import { INSPECT, type InspectOptions } from './specs.js';
import { bestFit, inspectTable } from './table.js';

/** The files of a large folder are mostly alike. */
const MOST_FILES = 10;

/** A table in an archive can be named by itself. Among Shapefiles alone, one is chosen with `--layer`. */
const pathTo = ({ name, format, neighbours }: FoundFile, given: string): string =>
  /\.zip$/i.test(given) && (!format.parts || neighbours?.some(rivalsShapefile)) ? name : given;

async function inspectFile(
  context: OpenContext,
  file: FoundFile,
  path: string,
  options: InspectOptions,
): Promise<Inspection[]> {
  const asFeatures = (sheet?: string): Promise<Inspection> =>
    inspectFeatures(context, file, path, { ...options, sheet });
  if (!file.format.table) return [await asFeatures()];
  const canReopen = file.size !== undefined;
  const wanted = { spec: ANY_TABLE, map: {} };
  const texts = await textsOf(context, file, wanted, { ...options, onlyHeads: true });
  // Text is known by its contents, whatever its name says.
  const withFormat = (inspection: Inspection): Inspection =>
    file.format.isText ? inspection : { ...inspection, format: `${file.format.name}: ${inspection.format}` };
  const found: Inspection[] = [];
  for (const text of texts) {
    const head = textOf(text.head).trim();
    const fit = head === '' ? undefined : bestFit(text, options);
    const isLayer = text.holdsFeatures && !(fit && servesWithoutGeometry(fit.heading));
    if (canReopen && (isLayer || fit?.kind === FEATURES)) found.push(await asFeatures(text.sheet));
    else if (head !== '') found.push(withFormat(inspectTable(path, text, fit, options)));
  }
  if (found.length > 0) return found;
  throw inputError(`${file.name}: the file is empty: it has no rows. Check the export that made it.`);
}

/** Shows how files will be read, from their first rows. A workbook gives one answer for each sheet. */
export async function inspect(
  files: string | readonly string[],
  given: InspectOptions = {},
): Promise<Inspection[]> {
  const options = settle(INSPECT, given);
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
    const asked = { ...options, wanted: 'table' } as const;
    const inspections: Inspection[] = [];
    const all = await findInputs(context, paths, asked);
    let [shown, passed] = [0, Math.max(0, all.length - MOST_FILES)];
    for (const given of all.slice(0, MOST_FILES)) {
      for await (const file of unpacked(context, given, asked)) {
        if (++shown > MOST_FILES) passed++;
        else inspections.push(...(await inspectFile(context, file, pathTo(file, given.name), options)));
        inspections.at(-1)!.notes.push(...context.notes.splice(0));
      }
    }
    if (passed > 0) inspections.at(-1)!.notes.push(`Not shown: ${plural(passed, 'more file')}.`);
    inspections.at(-1)?.notes.push(...unusedSheetNotes(options, usedSheets));
    return inspections;
  } finally {
    context.temp.remove();
  }
}
