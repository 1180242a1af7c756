import { resolve } from 'node:path';
import { inputError } from '../../errors.js';
import type { Source, TablePlan } from '../../table/plan.js';
import { listSome, oneOf, plural, printable, SPEED_UNITS } from '../../table/units.js';
import type { FileFacts } from './fix-reader.js';
import { LAYOUTS } from './layouts.js';
import type { TracesOptions } from './options.js';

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
  return { vehicle: parts.at(-1)!.replace(/(?<=.)(\.[a-z]+)?(\.gz|\.zst)?$/i, ''), origin: parts.join('/') };
}

function noteNamedVehicles(sources: readonly Source[], notes: string[]): void {
  const unnamed = sources.filter(({ plan }) => !('vehicle' in plan.cells));
  const doubtful = unnamed.find(({ plan }) => !plan.layout && !/\.gpx/i.test(plan.name));
  if (doubtful) {
    notes.push(
      `${doubtful.name} has no vehicle column, so it is one vehicle. If it has several, add --map vehicle=COLUMN`,
    );
  }
  const [origins, merged] = [new Map<string, string>(), new Set<string>()];
  for (const { vehicle, origin } of unnamed.map(({ plan }) => vehicleNamedAfter(plan))) {
    if ((origins.get(vehicle) ?? origin) !== origin) merged.add(vehicle);
    origins.set(vehicle, origin);
  }
  if (merged.size > 0) {
    notes.push(
      `Files of one name were taken for one vehicle (${plural(merged.size, 'name')}: ` +
        `${listSome([...merged], 3)}). Rename them if they are not.`,
    );
  }
}

export function factsOf(sources: readonly Source[], options: TracesOptions, notes: string[]): FileFacts[] {
  const given =
    options.speedUnit === undefined
      ? undefined
      : oneOf('--speed-unit', options.speedUnit, Object.keys(SPEED_UNITS) as SpeedUnit[]);
  const lacking = sources.find(({ plan }) => !('speed' in plan.cells));
  if (lacking && options.moving) {
    throw inputError(`${lacking.name}: --moving needs speeds. Name their column with --map speed=COLUMN`);
  }
  if (given && lacking && sources.every(({ plan }) => !('speed' in plan.cells)))
    notes.push(
      '--speed-unit did nothing, as no column was taken for speeds. Name it with --map speed=COLUMN',
    );
  const unstated = sources.find(({ plan }) => 'speed' in plan.cells && !statedUnit(plan))?.plan;
  if (unstated && !given) {
    const column = printable(unstated.header[unstated.cells.speed]);
    notes.push(
      `The column "${column}" was read as m/s. If it is in another unit, add --speed-unit km/h or mph.`,
    );
  }
  noteNamedVehicles(sources, notes);
  return sources.map(({ plan }) => ({
    vehicle: 'vehicle' in plan.cells ? undefined : vehicleNamedAfter(plan).vehicle,
    speedUnit: SPEED_UNITS[given ?? statedUnit(plan) ?? 'm/s'],
  }));
}
