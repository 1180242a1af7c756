import { unpackEach } from '../../../columns/block.js';
import { type Dataset, kernel, type Stage } from '../../../engine/engine.js';
import type { OutputColumn } from '../../../formats/encode/encoder.js';
import { cellText, parseRecord } from '../../../formats/json/line-rows.js';
import type { Run } from '../../../run/run.js';
import type { ClusterNumbers } from '../emit/clusters.js';
import type { Job } from '../job.js';
import { mergeColumns, type WholeRows } from './whole-rows.js';

// Brings a few whole rows to the calling thread, to be shown.

export interface FetchedRow {
  /** Through both sources, from 0. */
  readonly row: number;
  readonly source: number;
  readonly file: number;
  readonly cluster: number;
  /** Under the merged columns. */
  readonly cells: string[];
}

interface PickParams {
  readonly rows: readonly number[];
  /** How many of the first rows of each of these clusters. */
  readonly clusters: readonly (readonly [cluster: number, most: number])[];
  readonly source: number;
  readonly firstRowOfPiece: readonly number[];
  readonly headers: readonly (readonly string[])[];
  readonly places: readonly (readonly number[])[];
  readonly width: number;
  readonly areObjects: boolean;
}

export const pickRows = kernel<PickParams, FetchedRow[]>(import.meta.url, 'pickRows', (params) => (task) => {
  const { source, firstRowOfPiece, headers, places, width, areObjects } = params;
  const [{ source: file, cells }] = unpackEach<WholeRows>(task.blocks('cells'));
  const [{ numbers } = { numbers: undefined }] = unpackEach<ClusterNumbers>(task.blocks('numbers'));
  const [rows, left, header, picked] = [
    new Set(params.rows),
    new Map(params.clusters),
    headers[file],
    [] as FetchedRow[],
  ];
  const [first, end] = firstRowOfPiece.slice(task.partition, task.partition + 2);
  for (let at = 0; first + at < end; at++) {
    const cluster = Math.abs(numbers?.[at] ?? 0);
    if (left.get(cluster)) left.set(cluster, left.get(cluster)! - 1);
    else if (!rows.has(first + at)) continue;
    const [object, merged] = [
      areObjects ? parseRecord(cells.string(at)) : undefined,
      new Array<string>(width).fill(''),
    ];
    header.forEach(
      (key, cell) =>
        (merged[places[file][cell]] = areObjects
          ? cellText(object?.[key])
          : cells.string(header.length * at + cell)),
    );
    picked.push({ row: first + at, source, file, cluster, cells: merged });
  }
  return picked;
});

/** In the order of the input. A cluster may give more than its `most`, since each piece counts by itself. */
export async function fetchRows(
  run: Run,
  { opened, loaded }: Job,
  {
    rows = [],
    clusters = [],
    numbered,
  }: Partial<Pick<PickParams, 'rows' | 'clusters'>> & { numbered?: Stage<unknown> },
): Promise<{ columns: OutputColumn[]; columnOf: (role: string) => number; rows: FetchedRow[] }> {
  const { columns, places } = mergeColumns(opened.flat(), []);
  const [[ofFirst], fetched] = [places, [] as FetchedRow[]];
  for (const [source, scan] of loaded.scans.entries()) {
    const params = {
      rows,
      clusters,
      source,
      firstRowOfPiece: loaded.pieceRows[source],
      headers: opened[source].map(({ plan }) => plan.header),
      places: places.splice(0, opened[source].length),
      width: columns.length,
      areObjects: loaded.keeps === 'objects',
    };
    const inputs: Record<string, Dataset> = {
      cells: scan.output('cells'),
      ...(numbered && { numbers: numbered.output(`numbers${source}`) }),
    };
    for (const own of (await run.engine.group('report', pickRows, params, { inputs })).results)
      for (const row of own) fetched.push(row);
  }
  return { columns, columnOf: (role) => ofFirst[opened[0][0].plan.cells[role]], rows: fetched };
}
