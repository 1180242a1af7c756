import { clamp, sum } from '../../../columns/sort.js';
import { settle, valuesOf } from '../../../command/spec.js';
import type { Dataset } from '../../../engine/engine.js';
import { inputError, usageError } from '../../../errors.js';
import { type Field, fieldNamed } from '../../../formats/features/layer.js';
import { isLayerName } from '../../../formats/outputs.js';
import { sayIn } from '../../../language/catalogue.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { type Answer, type Run, runJob } from '../../../run/run.js';
import type { FeatureInput } from '../../../table/features/plan.js';
import { withOwnEncoding } from '../../../table/own-encoding.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, listSome, plural } from '../../../wording.js';
import { boxesIn, PATCHES, readPatches } from '../clip/patches.js';
import { roundArea } from '../measures.js';
import { requireField, scanFeatures } from '../read/input.js';
import { openLayers } from '../read/layers.js';
import { DRAWN, reportAudit } from '../report/audit.js';
import { PARCELS_AUDIT, type ParcelsAuditOptions } from '../specs.js';
import { type Control, controlsOf, PARCELS_LAYER } from './controls.js';
import { dealOut } from './dealing.js';
import { type AuditedPatch, fieldsOf, type Figure, figuresFor } from './figures.js';
import { dealPatches, gatherNear, type Named, NEAR, NO_CLASS, type ParcelFields } from './gather.js';
import { idFieldOf, namePatches } from './names.js';
import { auditPatches, inputOfLayer, OWN_PATCHES } from './stage.js';
import { type Audit, encodeRows, grandTotal, longRows, sheetsOf } from './tables.js';

// The area of each patch by land class, and under each control. The features near a patch are brought to its task,
// which cuts them, counts no ground twice, and rounds the lines so that they add up.

export interface AuditRow {
  patch: string;
  /** `parcels`, or a control's name. */
  layer: string;
  /** Null for a control, and for ground that no parcel covers. */
  class: string | null;
  area_m2: number;
  patch_share: number;
  area_mu?: number;
  area_ha?: number;
}

/** Of the layers, for each task. What a small task has decoded is still young garbage at its end, which costs nothing to collect. */
const TASK_BYTES = 2 ** 20;
const CLASS_NAMES = ['DLMC', '地类名称'];
const USUAL_CLASSES = [...CLASS_NAMES, 'DLBM', '地类编码', 'class'];

/** In order. A patch whose features have no area still gets its row. */
function withEmptyPatches(
  audited: AuditedPatch[],
  names: string[],
  figures: Figure[],
  notes: string[],
): AuditedPatch[] {
  const [byNumber, zeros] = [new Map(audited.map((patch) => [patch.number, patch])), figures.map(() => 0)];
  const empty = names.filter((_, number) => !byNumber.has(number));
  if (empty.length > 0)
    notes.push(
      `${formatCount(empty.length)} of the patches have no polygon with an area, and are listed with 0: ${listSome(empty)}.`,
    );
  return names.map(
    (name, number) =>
      byNumber.get(number) ?? {
        number,
        name,
        figures: zeros,
        overlap: 0,
        lines: [{ layer: 0, class: '', figures: zeros }],
      },
  );
}

function parcelFieldsOf(fields: readonly Field[], options: ParcelsAuditOptions): ParcelFields {
  const named = (flag: string, given?: string): Named | undefined =>
    given === undefined ? undefined : { field: requireField(flag, fields, given), flag: `${flag} ${given}` };
  const name = options.class ?? USUAL_CLASSES.find((usual) => fieldNamed(fields, usual) >= 0);
  if (name === undefined)
    throw inputError(
      `The parcels have no DLMC or DLBM. Name their land class with --class: ${
        listSome(
          fields.map((field) => field.name),
          40,
        ) || '(they have no attributes)'
      }`,
    );
  return {
    class: requireField('--class', fields, name),
    official: named('--official-area', options.officialArea),
    deduct: named('--deduct', options.deduct),
  };
}

function checkOfficialAreas({ ledger: { counts }, notes }: Run, { flag }: Named): void {
  const { parcels, no_official_area: none = 0, official_area_tiny: tiny = 0 } = counts;
  const differing = tiny + (counts.official_area_differs ?? 0);
  delete counts.official_area_tiny;
  if (differing > 0) counts.official_area_differs = differing;
  if (tiny + none > parcels / 2)
    throw inputError(
      `${flag}: for most parcels near the patches it is ${tiny > none ? 'far too small, as if it were in mu or hectares' : 'empty or 0'}. Name an attribute with their areas in square metres.`,
    );
  if (none > 0)
    notes.push(`${flag} is empty or 0 for ${plural(none, 'parcel')}, whose measured area was used.`);
  if (differing > 0)
    notes.push(
      `${flag} is over 5% from the measured area for ${plural(differing, 'parcel')}. Check whether they were cut or redrawn after it was recorded.`,
    );
}

function account({ ledger: { counts }, notes }: Run, audit: Audit): void {
  const { patches } = audit;
  const lines = patches.flatMap((patch) => patch.lines).filter(({ layer }) => layer === 0);
  const areaOfClass = (kind: string): number =>
    sum(lines.filter((line) => line.class === kind).map(({ figures }) => figures[0])) / 100;
  const overlapped = patches
    .filter(({ overlap }) => roundArea(overlap) > 0)
    .sort((a, b) => b.overlap - a.overlap);
  Object.assign(counts, {
    area_m2: (grandTotal(audit)?.figures[0] ?? 0) / 100,
    uncovered_m2: areaOfClass(''),
    overlap_m2: roundArea(sum(overlapped.map(({ overlap }) => overlap))),
  });
  if (overlapped.length > 0)
    notes.push(
      `Parcels overlap each other by ${counts.overlap_m2} m² in ${formatCount(overlapped.length)} of the patches: ${listSome(overlapped.map(({ name, overlap }) => `${name} (${roundArea(overlap)} m²)`))}. ` +
        'That ground counts once, for the smaller parcel.',
    );
  if (areaOfClass(NO_CLASS) > 0) notes.push(`Parcels whose class is empty are listed as ${NO_CLASS}.`);
  const untouched = audit.layers.filter(
    (_, layer) => layer > 0 && !patches.some((patch) => patch.lines.some((line) => line.layer === layer)),
  );
  if (untouched.length > 0) notes.push(`No patch lies on ${listSome(untouched)}.`);
  if (patches.length === 0) notes.push('There is no patch with an area.');
  else if (lines.every((line) => line.class === ''))
    notes.push('No parcel shares an area with a patch. If that is wrong, check --crs and --patch-crs.');
}

/** A rejected feature changes the table, so the user hears of it in the table's terms. */
async function notingRejects<Read>(
  { ledger, notes }: Run,
  effect: string,
  reading: Promise<Read>,
): Promise<Read> {
  const count = (): number => sum(Object.values(ledger.rejected));
  const [before, read] = [count(), await reading];
  if (count() > before)
    notes.push(`${effect}, as ${formatCount(count() - before)} could not be used. --rejects lists them.`);
  return read;
}

async function audit(
  run: Run,
  input: Input,
  controls: Control[],
  options: ParcelsAuditOptions,
): Promise<Answer> {
  const { engine, ledger, limits, listRejects } = run;
  const { unit, lang } = valuesOf(PARCELS_AUDIT.options, options);
  const opened = await openLayers(run, options.parcels, input, options);
  const { rule } = opened;
  const [fields, idField] = [
    parcelFieldsOf(opened.parcels.fields, options),
    idFieldOf(opened.patches.fields, options.id),
  ];
  const others: FeatureInput[] = [];
  for (const { files, own } of controls)
    others.push(
      await opened.openOver('control', files, {
        layer: undefined,
        encoding: undefined,
        ...own,
        sheetPrefix: 'control',
      }),
    );
  const [layers, figures] = [[PARCELS_LAYER, ...controls.map(({ name }) => name)], figuresFor(unit)];
  const pieces = {
    fields: fieldsOf(figures),
    crs: opened.parcels.crs,
    geometry: 'MultiPolygon',
    isFlat: true,
  } as const;
  const format = isLayerName(options.output)
    ? run.featureFormat(pieces, opened.shift, options.toCrs)
    : undefined;

  Object.assign(ledger.counts, { patches: 0, parcels: 0, repaired: 0 });
  const reading = { listRejects, onlyAreas: true, id: idField?.field ?? null };
  const read = await withOwnEncoding(
    '--patch-encoding',
    scanFeatures(run, 'patches', readPatches, reading, opened.patches),
  );
  const listed = read.results.flatMap((one) => one.listed);
  const named = namePatches(
    listed,
    opened.patches.sources.map(({ name }) => name),
    idField,
    run.notes,
  );
  const [{ names }, patchOf] = [named, named.patchOf.filter((_, at) => listed[at].isKept)];
  if (ledger.rows > listed.length)
    run.notes.push(
      `The audit lacks ${formatCount(ledger.rows - listed.length)} of the patches, whose geometry cannot be read. --rejects lists them.`,
    );
  ledger.counts.patches = names.length;

  const boxes = boxesIn(read.results);
  const inputs = [opened.parcelsNear(boxes), ...others];
  const bytes = sum(inputs.flatMap(({ sources }) => sources.map(({ estimatedSize }) => estimatedSize)));
  const tasks = clamp(bytes / Math.min(limits.taskMemory / 8, TASK_BYTES), 2 * limits.threads, 1024);
  const dealing = dealOut(boxes, patchOf, Math.floor(tasks));
  let first = 0;
  const firsts = read.results.map((one) => (first += one.boxes.length / 4) - one.boxes.length / 4);
  const patches = { [PATCHES]: read.output(PATCHES) };
  const dealt = await engine.group(
    'patches',
    dealPatches,
    { dealing, firsts, patchOf, names },
    { inputs: patches },
  );
  const near: Record<string, Dataset> = { [OWN_PATCHES]: dealt.output(NEAR) };
  for (const [layer, features] of inputs.entries()) {
    const params = { dealing, rule, listRejects, fields: layer === 0 ? fields : undefined };
    const gathering = scanFeatures(run, 'read', gatherNear, params, features, { broadcast: patches });
    const gathered = await notingRejects(
      run,
      `Ground under some features of ${layers[layer]} counts as not covered`,
      layer === 0 ? gathering.finally(opened.close) : withOwnEncoding('--control-encoding', gathering),
    );
    near[inputOfLayer(layer)] = gathered.output(NEAR);
  }
  if (fields.official) checkOfficialAreas(run, fields.official);

  const stage = await engine.group(
    'audit',
    auditPatches,
    {
      rule,
      layers,
      figures,
      format,
      isOfficial: fields.official !== undefined,
      hasClassNames: CLASS_NAMES.some((name) => fieldNamed(opened.parcels.fields, name) === fields.class),
      drawn: run.report ? DRAWN : [0, 0],
    },
    { inputs: near, consumes: true },
  );
  const result = {
    patches: withEmptyPatches(
      stage.results.flatMap((one) => one.patches),
      names,
      figures,
      run.notes,
    ),
    layers,
    figures,
  };
  account(run, result);
  const drawings = stage.results.flatMap((one) => one.drawings).sort((a, b) => a.number - b.number);
  reportAudit(run, { ...result, inputs: [input], drawings, planar: !rule.projection });
  run.guarded += sum(stage.results.map(({ guarded }) => guarded));
  if (format) return { format, rows: run.sorted([stage]) };
  const table = run.format(pieces.fields);
  return {
    format: table,
    rows: encodeRows(longRows(result), table, (cells) => (run.guarded += cells)),
    sheets: () => sheetsOf(result, sayIn(lang)),
  };
}

/** The area of each patch by the land class of its parcels, and under each control layer. */
export async function parcelsAudit(
  patches: Input,
  given: ParcelsAuditOptions = {},
): Promise<Result<AuditRow>> {
  const options = settle(PARCELS_AUDIT, given);
  if ((options.parcels === undefined) === (options.store === undefined))
    throw usageError('Name the parcels with --parcels FILE, or else with --store.');
  const controls = controlsOf(options);
  if (
    [patches, options.parcels, ...controls.map(({ files }) => files)].flat().filter((one) => one === '-')
      .length > 1
  )
    throw usageError('Only one of the layers can come from standard input.');
  const features = isLayerName(options.output);
  if (options.toCrs !== undefined && !features)
    throw usageError('--to-crs is for the pieces. Write them to a geographic file, such as -o pieces.gpkg.');
  return runJob(options, (run) => audit(run, patches, controls, options), {
    features,
    geographic: true,
    reports: reportsOf(PARCELS_AUDIT),
  });
}
