import { inputError } from '../../../errors.js';
import { formatCount } from '../../../wording.js';
import { stationKey } from '../read/stations.js';

/** A station of a line, as its file has it. */
export interface Stop {
  readonly name: string;
  /** Further names that taps may have for it. */
  readonly aliases?: readonly string[];
  readonly position?: number[];
}

/** Stops that trains serve one after another. A line with branches has several runs. */
export interface LineRun {
  readonly line: string;
  readonly stops: readonly Stop[];
  readonly isOneWay?: boolean;
}

/**
 * A platform is a line at a station. A step leads from one platform to another: first come the sections, each
 * direction by itself and in the order of the lines, and then the transfers.
 */
export interface Network {
  readonly stations: string[];
  readonly positions: (number[] | undefined)[];
  readonly lines: string[];
  /** By platform. */
  readonly stationOf: number[];
  readonly lineOf: number[];
  /** By step. */
  readonly from: number[];
  readonly to: number[];
  readonly sectionCount: number;
  /** By the key of any of its names, each station's number. */
  readonly byKey: Map<string, number>;
}

/** The largest metros have a quarter of this. Time and memory grow with its square. */
const MOST_STATIONS = 2000;

/** `known` has the printed names of `--stations`, which joins spellings here as it does in the taps. */
export function networkOf(
  name: string,
  runs: readonly LineRun[],
  known: ReadonlyMap<string, string>,
): Network {
  const [byKey, platforms] = [new Map<string, number>(), new Map<string, number>()];
  const network: Omit<Network, 'sectionCount'> = {
    stations: [],
    positions: [],
    lines: [],
    stationOf: [],
    lineOf: [],
    from: [],
    to: [],
    byKey,
  };
  const { stations, positions, lines, stationOf, lineOf, from, to } = network;
  const keyOf = (spelling: string): string => stationKey(known.get(stationKey(spelling)) ?? spelling);
  function platformOf(line: number, stop: Stop): number {
    const station =
      byKey.get(keyOf(stop.name)) ?? stations.push(known.get(stationKey(stop.name)) ?? stop.name) - 1;
    byKey.set(keyOf(stop.name), station);
    positions[station] ??= stop.position;
    const key = `${line} ${station}`;
    if (!platforms.has(key)) platforms.set(key, stationOf.push(station) - 1);
    lineOf[platforms.get(key)!] = line;
    return platforms.get(key)!;
  }
  const sections = new Map<string, number[]>();
  for (const { line, stops, isOneWay } of runs) {
    if (!lines.includes(line)) lines.push(line);
    const along = stops.map((stop) => platformOf(lines.indexOf(line), stop));
    for (const order of isOneWay ? [along] : [along, along.toReversed()])
      order.forEach(
        (platform, at) =>
          at === 0 ||
          platform === order[at - 1] ||
          sections.set(`${order[at - 1]} ${platform}`, [order[at - 1], platform]),
      );
  }
  if (sections.size === 0)
    throw inputError(`${name}: no line has two stations. Give each line's stations in running order.`);
  if (stations.length > MOST_STATIONS)
    throw inputError(
      `${name}: more than ${formatCount(MOST_STATIONS)} stations. Give only the metro's lines.`,
    );
  for (const stop of runs.flatMap(({ stops }) => stops))
    for (const alias of stop.aliases ?? [])
      if (!byKey.has(keyOf(alias))) byKey.set(keyOf(alias), byKey.get(keyOf(stop.name))!);

  const transfers = platformsByStation(network).flatMap((some) =>
    some.flatMap((a) => some.filter((b) => b !== a).map((b) => [a, b])),
  );
  for (const [a, b] of [
    ...[...sections.values()].sort((x, y) => lineOf[x[0]] - lineOf[y[0]]),
    ...transfers,
  ]) {
    from.push(a);
    to.push(b);
  }
  return { ...network, sectionCount: sections.size };
}

export function platformsByStation({
  stations,
  stationOf,
}: Pick<Network, 'stations' | 'stationOf'>): number[][] {
  const platforms = stations.map((): number[] => []);
  stationOf.forEach((station, platform) => platforms[station].push(platform));
  return platforms;
}

/** By origin and destination, 1 where trains lead from one station to another. */
export function reachOf({ stations, stationOf, from, to }: Network): Uint8Array[] {
  const next = stations.map((): number[] => []);
  from.forEach((platform, step) => next[stationOf[platform]].push(stationOf[to[step]]));
  return stations.map((_, origin) => {
    const [reached, queue] = [new Uint8Array(stations.length), new Set([origin])];
    for (const station of queue) {
      reached[station] = Number(station !== origin);
      for (const further of next[station]) queue.add(further);
    }
    return reached;
  });
}
