import { pack, unpackEach } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { sequence, sum } from '../../../columns/sort.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { kernel, type Stage } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import type { Answer, Run } from '../../../run/run.js';
import { partitionCount } from '../../../table/keyed.js';
import { whyNoId } from '../../../table/values/ids.js';
import type { Job } from '../job.js';
import { mergeColumns, type WholeRows } from '../read/whole-rows.js';
import type { ClusterNumbers } from './clusters.js';

// `--emit merged`: one row for each cluster, made of the best of its members' cells.

interface MergeParams {
  readonly format: RowFormat;
  /** How many columns the input has. The ids of each source follow them. */
  readonly width: number;
  readonly id?: number;
  /** The columns of a position, which must come from one member. */
  readonly together: readonly number[];
}

interface Members {
  source: number;
  clusters: Int32Array;
  /** For each, its cells and then its id. */
  cells: Texts;
}

/** The place of the commonest value, then the longest, then the earliest. A blank, or a word that stands for one, loses to any other. */
function bestOf(values: readonly string[], isBlank: (at: number) => boolean): number {
  const counts = new Map<string, number>();
  values.forEach((value, at) => counts.set(value, isBlank(at) ? 0 : (counts.get(value) ?? 0) + 1));
  return values.reduce(
    (best, value, at) =>
      (counts.get(value)! - counts.get(values[best])! || value.length - values[best].length) > 0 ? at : best,
    0,
  );
}

function writeMerged(
  writer: SortedWriter,
  { format, width, id, together }: MergeParams,
  cluster: number,
  members: { source: number; cells: string[] }[],
): void {
  const bestIn = (columns: readonly number[]): string[] => {
    if (members.length === 1) return members[0].cells;
    const values = members.map(({ cells }) => columns.map((column) => cells[column]).join('\0'));
    return members[
      bestOf(values, (at) => columns.some((column) => whyNoId(members[at].cells[column]) !== undefined))
    ].cells;
  };
  for (let column = 0; column < width; column++)
    writer.row.string(
      (column === id ? members[0].cells : bestIn(together.includes(column) ? together : [column]))[column],
    );
  for (let source = 0; width + source < format.columns.length; source++)
    writer.row.string(
      members.flatMap((member) => (member.source === source ? [member.cells[width]] : [])).join(';'),
    );
  writer.row.end();
  writer.key.integer(cluster);
  writer.add();
}

interface GatherParams extends MergeParams {
  readonly source: number;
  readonly places: readonly (readonly number[])[];
  readonly firstRowOfPiece: readonly number[];
  readonly partitions: number;
}

/** Writes the rows that are alone, and sends the others to the partitions of their clusters. */
export const gatherMembers = kernel<GatherParams>(import.meta.url, 'gatherMembers', (params) => (task) => {
  const { format, width, id, source, places, firstRowOfPiece, partitions } = params;
  const [{ source: file, cells: all }] = unpackEach<WholeRows>(task.blocks('cells'));
  const [{ numbers, isShared }] = unpackEach<ClusterNumbers>(task.blocks('numbers'));
  const [writer, parts] = [new SortedWriter(task, format), new Map<number, [IntList, TextList]>()];
  numbers.forEach((number, row) => {
    const [cluster, cells] = [Math.abs(number), new Array<string>(width).fill('')];
    places[file].forEach((column, cell) => (cells[column] = all.string(places[file].length * row + cell)));
    cells.push(
      id === undefined ? String(firstRowOfPiece[task.partition] - firstRowOfPiece[0] + row + 1) : cells[id],
    );
    if (!isShared[row]) return writeMerged(writer, params, cluster, [{ source, cells }]);
    const part = cluster % partitions;
    const [clusters, texts] = parts.get(part) ?? parts.set(part, [new IntList(), new TextList()]).get(part)!;
    clusters.push(cluster);
    for (const cell of cells) texts.addString(cell);
  });
  writer.close();
  for (const [part, [clusters, texts]] of parts)
    task.emit(
      'members',
      part,
      pack<Members>({ source, clusters: clusters.contents(), cells: texts.texts() }),
    );
});

export const mergeMembers = kernel<MergeParams>(import.meta.url, 'mergeMembers', (params) => (task) => {
  const [sources, clusters, texts, stride] = [new IntList(), new IntList(), new TextList(), params.width + 1];
  for (const members of unpackEach<Members>(task.blocks('members'))) {
    for (const cluster of members.clusters) {
      clusters.push(cluster);
      sources.push(members.source);
    }
    texts.addAll(members.cells);
  }
  const [cells, { values }, writer] = [texts.texts(), clusters, new SortedWriter(task, params.format)];
  const order = sequence(clusters.length).sort((a, b) => values[a] - values[b] || a - b);
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && values[order[end]] === values[order[start]]) end++;
    const members = Array.from(order.subarray(start, end), (member) => ({
      source: sources.values[member],
      cells: Array.from({ length: stride }, (_, cell) => cells.string(stride * member + cell)),
    }));
    writeMerged(writer, params, values[order[start]], members);
  }
  writer.close();
});

export async function listMerged(
  run: Run,
  { rule, roles, opened, loaded }: Job,
  numbered: Stage<unknown>,
): Promise<Answer> {
  const added = ['ids', ...(rule.across ? ['with_ids'] : [])];
  const { columns, places } = mergeColumns(opened.flat(), added);
  const columnOf = (role: string): number => places[0][opened[0][0].plan.cells[role]];
  const params = {
    format: run.format([...columns, ...added.map((name) => ({ name, type: 'text' as const }))]),
    width: columns.length,
    id: roles.id === undefined ? undefined : columnOf(roles.id),
    together: rule.onSphere ? roles.on.map(columnOf) : [],
  };
  const partitions = partitionCount(
    sum(loaded.scans.flatMap((scan) => scan.output('cells').sizes)),
    run.limits,
  );
  const gathered: Stage<void>[] = [];
  for (const [source, scan] of loaded.scans.entries()) {
    const own = {
      ...params,
      source,
      partitions,
      places: places.splice(0, opened[source].length),
      firstRowOfPiece: loaded.pieceRows[source],
    };
    const inputs = { cells: scan.output('cells'), numbers: numbered.output(`numbers${source}`) };
    gathered.push(await run.engine.group('write', gatherMembers, own, { inputs }));
    inputs.cells.release();
  }
  const inputs = { members: gathered.map((stage) => stage.output('members')) };
  const merged = await run.engine.group('write', mergeMembers, params, { inputs, consumes: true });
  return { format: params.format, rows: run.sorted([...gathered, merged]) };
}
