import { resolve } from 'node:path';
import { valuesOf } from '../../../command/spec.js';
import { SPEED_UNITS } from '../../../command/units.js';
import { inputError } from '../../../errors.js';
import { unpackedName } from '../../../formats/registry.js';
import type { Source, TablePlan } from '../../../table/plan.js';
import { TRACES_CONVERT, type TracesOptions } from '../specs.js';
import type { FileFacts } from './fixes.js';
import { OTHER_VEHICLE } from './formats/gpx-tracks.js';
import { suspectsOf } from './hidden-vehicles.js';
import { LAYOUTS } from './layouts.js';

type SpeedUnit = keyof typeof SPEED_UNITS;

/** What a header may say of its unit. SUMO's own tools write `vehicle_speed`. */
const UNIT_WORDS: [RegExp, SpeedUnit][] = [
  [/km[/_ ]?h|kph|公里|千米/i, 'km/h'],
  [/mph|mi\/h/i, 'mph'],
  [/knots|kts|^sog$/i, 'knots'],
  [/mps|m\/s|[\W_]ms\b|米\/秒|^vehicle_speed$/i, 'm/s'],
];

function statedUnit({ layout = '', header, cells }: TablePlan): SpeedUnit | undefined {
  return LAYOUTS[layout]?.speedUnit ?? UNIT_WORDS.find(([word]) => word.test(header[cells.speed]))?.[1];
}

/** The file's name without its endings. GeoLife keeps a user's files in `USER/Trajectory/`. */
function vehicleNamedAfter({ name, layout }: TablePlan): { vehicle: string; origin: string } {
  const parts = resolve(name).split(/[\\/]/);
  if (layout === 'geolife' && /^trajectory$/i.test(parts.at(-2)!) && parts.at(-3))
    return { vehicle: parts.at(-3)!, origin: parts.slice(0, -2).join('/') };
  return { vehicle: unpackedName(parts.at(-1)!).replace(/(?<=.)\.[a-z]+$/i, ''), origin: parts.join('/') };
}

function vehicleFacts(plan: TablePlan, { oneVehicle }: TracesOptions): Omit<FileFacts, 'speedUnit'> {
  if ('vehicle' in plan.cells) return {};
  const hasKnownColumns = plan.layout !== undefined || plan.header.includes(OTHER_VEHICLE);
  return {
    ...vehicleNamedAfter(plan),
    suspects: oneVehicle ? undefined : hasKnownColumns ? [] : suspectsOf(plan),
  };
}

/** The file, with the further cells that its vehicles are found by. */
export function withVehicleCells(source: Source, { vehicle, suspects = [] }: FileFacts): Source {
  if (vehicle === undefined) return source;
  const { plan } = source;
  const other = plan.header.indexOf(OTHER_VEHICLE);
  const cells = other < 0 ? plan.cells : { ...plan.cells, [OTHER_VEHICLE]: other };
  const used = [...new Set([...Object.values(cells), ...suspects])];
  return { ...source, plan: { ...plan, cells, dialect: { ...plan.dialect, used } } };
}

export function factsOf(
  sources: readonly Source[],
  options: TracesOptions,
  needsSpeeds: boolean,
  notes: string[],
): FileFacts[] {
  const given = valuesOf(TRACES_CONVERT.options, options).speedUnit as SpeedUnit | undefined;
  const lacking = sources.find(({ plan }) => !('speed' in plan.cells));
  if (lacking && options.moving) {
    throw inputError(`${lacking.name}: --moving needs speeds. Name their column with --map speed=COLUMN`);
  }
  if (given && lacking && sources.every(({ plan }) => !('speed' in plan.cells)))
    notes.push(
      '--speed-unit did nothing, as no column was taken for speeds. Name it with --map speed=COLUMN',
    );
  return sources.map(({ plan }) => {
    const unit = 'speed' in plan.cells && needsSpeeds ? (given ?? statedUnit(plan)) : 'm/s';
    return { ...vehicleFacts(plan, options), speedUnit: unit ? SPEED_UNITS[unit] : NaN };
  });
}
