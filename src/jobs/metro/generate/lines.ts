import { type OutputColumn, rowChunks, type RowFormat } from '../../../formats/encode/encoder.js';

/** Each station's kilometres east and north. */
type Plan = readonly (readonly number[])[];

export const LINE_COLUMNS: OutputColumn[] = ['line', 'station', 'lon', 'lat'].map((name, at) => ({
  name,
  type: at < 2 ? 'text' : 'decimal',
}));

const [ACROSS, UP] = [7, 4];
const [CENTRE, DEGREES_A_KILOMETRE] = [[114.1, 22.6], 0.009];
const [SECONDS_A_STOP, SECONDS_A_KILOMETRE, SECONDS_A_TRANSFER] = [40, 35, 240];

/** Lines from west to east that serve every station, and lines from south to north that cross them all. */
function stopsOf(plan: Plan): { line: number; station: number }[] {
  const fromSouth = [...plan.keys()].sort((a, b) => plan[a][1] - plan[b][1]);
  const edge = (line: number): number => Math.round((line * fromSouth.length) / ACROSS);
  const across = Array.from({ length: ACROSS }, (_, line) =>
    fromSouth.slice(edge(line), edge(line + 1)).sort((a, b) => plan[a][0] - plan[b][0]),
  );
  const up = Array.from({ length: UP }, (_, line) =>
    across.map((stations) => stations[Math.floor(((line + 0.5) * stations.length) / UP)]),
  );
  return [...across, ...up].flatMap((stations, line) => stations.map((station) => ({ line, station })));
}

/** By origin and destination, the seconds of the quickest route. */
export function rideTimes(plan: Plan): number[][] {
  const stops = stopsOf(plan);
  const apart = (a: number, b: number): number =>
    Math.sqrt((plan[a][0] - plan[b][0]) ** 2 + (plan[a][1] - plan[b][1]) ** 2);
  const seconds = stops.map((a, from) =>
    stops.map((b, to) => {
      if (a.station === b.station) return from === to ? 0 : SECONDS_A_TRANSFER;
      return a.line === b.line && Math.abs(from - to) === 1
        ? SECONDS_A_STOP + SECONDS_A_KILOMETRE * apart(a.station, b.station)
        : Infinity;
    }),
  );
  seconds.forEach((onward, via) => {
    for (const row of seconds)
      for (let to = 0; to < row.length; to++) row[to] = Math.min(row[to], row[via] + onward[to]);
  });
  const times = plan.map(() => plan.map(() => Infinity));
  stops.forEach((a, from) =>
    stops.forEach(
      (b, to) => (times[a.station][b.station] = Math.min(times[a.station][b.station], seconds[from][to])),
    ),
  );
  return times;
}

export function lineChunks(plan: Plan, names: readonly string[], format: RowFormat): Generator<Uint8Array> {
  const stops = stopsOf(plan);
  return rowChunks(stops.length, format, (at, row) => {
    const { line, station } = stops[at];
    row.string(`${line + 1}号线`).string(names[station]);
    CENTRE.forEach((degrees, axis) => row.decimal(degrees + DEGREES_A_KILOMETRE * plan[station][axis], 5));
    row.end();
  });
}
