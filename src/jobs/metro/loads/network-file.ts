import { existsSync, statSync } from 'node:fs';
import { inputError } from '../../../errors.js';
import type { OpenContext } from '../../../formats/context.js';
import { findInputs, unpacked } from '../../../formats/open.js';
import { pathsOf } from '../../../table/open.js';
import { withOwnEncoding } from '../../../table/own-encoding.js';
import type { OpenOptions } from '../../../table/plan.js';
import { readSideFile, type SideRow } from '../../../table/side-file.js';
import type { Input, Role, TableSpec } from '../../../table/spec.js';
import { positionIn } from '../read/stations.js';
import { STATIONS } from '../read/tables.js';
import { readGtfs } from './gtfs.js';
import { tableRuns } from './line-table.js';
import type { LineRun, Stop } from './network.js';

const { station, lon, lat, position } = STATIONS.shapes[0].roles;
const line: Role = { names: ['line_name', '线路名称', 'line', '线路', 'ln', 'line_id', '线路编号', 'route'] };
const order: Role = {
  names: [
    ...['order', 'sequence', 'seq', 'index'].flatMap((name) => [`station_${name}`, `stop_${name}`]),
    'order',
    'sequence',
    'seq',
    '顺序',
    '站序',
    '车站序号',
    '站点序号',
    '序号',
  ],
  optional: true,
};

export const NETWORK: TableSpec = {
  prefix: 'network',
  jsonPaths: ['$.l.*'],
  shapes: [
    {
      name: 'network',
      roles: {
        line,
        station,
        order,
        branch: { names: ['支线', '交路'], optional: true },
        direction: { names: ['direction_id', '方向'], optional: true },
        lon,
        lat,
        position,
      },
    },
    // Amap has a record a line.
    {
      name: 'amap',
      roles: { line, stops: { names: ['st'] }, loop: { names: ['lo'], optional: true } },
      lastResort: true,
    },
  ],
  layouts: { szmc: { ...STATIONS.layouts!.szmc, shape: 'network', map: { line: 2, order: 3, station: 4 } } },
};

function amapRun({ values, place, move }: SideRow): LineRun {
  let stops: Stop[];
  try {
    stops = (JSON.parse(values.stops) as Record<string, string>[]).map(({ n, sl }) => ({
      name: n.trim(),
      position: positionIn({ values: { position: sl }, columns: { position: 'sl' }, move }),
    }));
  } catch {
    throw inputError(
      `${place}: "st" is not a list of stations with names. Give Amap's subway JSON as it comes.`,
    );
  }
  return { line: values.line, stops: values.loop === '1' ? [...stops, stops[0]] : stops };
}

/** The files in a folder or a zip archive. */
async function filesIn(context: OpenContext, input: Input, encoding?: string): Promise<string[]> {
  const [names, asked] = [[] as string[], { wanted: 'table', encoding } as const];
  const packs = (pathsOf(input) ?? []).filter(
    (path) => existsSync(path) && (statSync(path).isDirectory() || /\.zip$/i.test(path)),
  );
  if (packs.length > 0)
    for (const file of await findInputs(context, packs, asked))
      for await (const { name } of unpacked(context, file, asked)) names.push(name);
  return names;
}

export async function readNetwork(
  context: OpenContext,
  input: Input,
  options: OpenOptions & { networkEncoding?: string; networkCrs?: string | number },
): Promise<LineRun[]> {
  const files = await withOwnEncoding(
    '--network-encoding',
    filesIn(context, input, options.networkEncoding ?? options.encoding),
  );
  const stopTimes = [...files, ...(pathsOf(input) ?? [])].find((name) =>
    /(^|[\\/])stop_times\.txt$/.test(name),
  );
  if (stopTimes)
    return readGtfs(context, stopTimes.slice(0, -'stop_times.txt'.length), options.networkEncoding);
  const rows = await readSideFile(
    context,
    input,
    NETWORK,
    { ...options, sideCrs: options.networkCrs },
    options.networkEncoding,
  );
  return rows.some(({ columns }) => 'stops' in columns) ? rows.map(amapRun) : tableRuns(rows);
}
