import { inputError } from '../../../errors.js';
import type { OpenContext } from '../../../formats/context.js';
import { distanceFor } from '../../../geo/distance.js';
import { visitSideFile } from '../../../table/side-file.js';
import { positionIn } from '../read/stations.js';
import type { LineRun, Stop } from './network.js';

// The rail lines of a GTFS feed.

/** Trams, metros, railways, cable trams, funiculars and monorails, and their extended types. */
const RAIL_TYPE = /^([01257]|12|[1349]\d\d|14\d\d)$/;
/** Stops of one name that are further apart than so many metres are different stations. */
const ONE_STATION = 500;

type Row = Record<string, string>;

/** `folder` ends in its separator. Columns after `|` may be missing. */
function visit(
  context: OpenContext,
  folder: string,
  encoding: string | undefined,
  file: string,
  columns: string,
  onRow: (row: Row) => void,
): Promise<void> {
  const [needed, others = []] = columns.split(' | ').map((some) => some.split(' '));
  const roles = Object.fromEntries(
    [...needed, ...others].map((name) => [name, { names: [], optional: others.includes(name) }]),
  );
  return visitSideFile(
    context,
    `${folder}${file}.txt`,
    { prefix: 'network', shapes: [{ name: file, roles }] },
    { encoding },
    ({ values }) => onRow(values),
  );
}

/** By id, each used stop's station. One whose name a station elsewhere has too is told apart by its id. */
function stationsOf(stops: ReadonlyMap<string, Row>, used: ReadonlySet<string>): Map<string, Stop> {
  const [distance, byName, byId] = [
    distanceFor(false),
    new Map<string, { id: string; position?: number[] }[]>(),
    new Map<string, Stop>(),
  ];
  const placed = [...used].map((id) => {
    const own = stops.get(id) ?? { stop_name: id };
    const {
      stop_id: parent = id,
      stop_name: name,
      stop_code: code,
      stop_lon: lon,
      stop_lat: lat,
    } = stops.get(own.parent_station) ?? own;
    const [position, alike] = [
      positionIn({ values: { lon, lat }, columns: {} }),
      byName.get(name) ?? byName.set(name, []).get(name)!,
    ];
    const near = alike.find(
      (other) =>
        !position ||
        !other.position ||
        distance(position[0], position[1], other.position[0], other.position[1]) <= ONE_STATION,
    );
    if (!near) alike.push({ id: parent, position });
    return {
      id,
      name,
      position,
      place: near?.id ?? parent,
      aliases: [id, parent, code, own.stop_code, own.stop_name].filter((alias) => alias && alias !== name),
    };
  });
  for (const { id, name, place, position, aliases } of placed)
    byId.set(id, { name: byName.get(name)!.length > 1 ? `${name} (${place})` : name, position, aliases });
  return byId;
}

export async function readGtfs(context: OpenContext, folder: string, encoding?: string): Promise<LineRun[]> {
  const read = visit.bind(undefined, context, folder, encoding);
  const [lines, stops, trips] = [
    new Map<string, string>(),
    new Map<string, Row>(),
    new Map<string, { line: string; calls: [number, string][] }>(),
  ];
  await read('routes', 'route_id route_type | route_short_name route_long_name', (row) => {
    if (RAIL_TYPE.test(row.route_type))
      lines.set(row.route_id, row.route_short_name || row.route_long_name || row.route_id);
  });
  if (lines.size === 0)
    throw inputError(`${folder}routes.txt: no route is a railway, metro or tram. Give the metro's feed.`);
  await read(
    'trips',
    'route_id trip_id',
    (row) => lines.has(row.route_id) && trips.set(row.trip_id, { line: lines.get(row.route_id)!, calls: [] }),
  );
  await read('stops', 'stop_id stop_name | stop_code stop_lon stop_lat parent_station', (row) =>
    stops.set(row.stop_id, row),
  );
  await read('stop_times', 'trip_id stop_id stop_sequence', (row) =>
    trips.get(row.trip_id)?.calls.push([Number(row.stop_sequence), row.stop_id]),
  );

  const patterns = new Map<string, { line: string; ids: string[] }>();
  for (const { line, calls } of trips.values()) {
    const ids = calls.sort((a, b) => a[0] - b[0]).map(([, id]) => id);
    patterns.set([line, ...ids].join('\n'), { line, ids });
  }
  const stations = stationsOf(stops, new Set([...patterns.values()].flatMap(({ ids }) => ids)));
  return [...patterns.values()].map(({ line, ids }) => ({
    line,
    stops: ids.map((id) => stations.get(id)!),
    isOneWay: true,
  }));
}
