import { ARCHIVE, REPORTS } from './protocol.js';

// All the SQL of the engine. It holds only numbers and names of our own: users' paths go to Spark as
// values, and their columns and cells are never seen by it as anything but lines and blocks.

const FORMAT = "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'";

/** If a task dies before its input is written, Spark would report the closed pipe and not the cause. */
const DRAIN = '{ status=$?; cat >/dev/null; exit $status; }';

/** The blocks of one output of a stage, perhaps of some partitions only. */
export interface Selection {
  readonly table: string;
  readonly output: string;
  readonly partitions?: readonly number[];
}

const blocksOf = ({ table, output, partitions }: Selection): string =>
  `FROM ${table} WHERE output = '${output}'${partitions ? ` AND part IN (${partitions.join(', ')})` : ''}`;

/** Pipes rows through a kernel. The result is kept on the executors' disks, and made again if one is lost. */
export const runStage = (table: string, lines: string): string =>
  `CACHE LAZY TABLE ${table} OPTIONS ('storageLevel' 'DISK_ONLY') AS
SELECT TRANSFORM (line) ${FORMAT}
  USING '"\${CITYTRACE_NODE:-node}" ${ARCHIVE}/dist/engine/spark/task.js ${table} || ${DRAIN}'
  AS (output STRING, part INT, task INT, seq INT, key STRING, data STRING) ${FORMAT}
FROM (${lines})`;

/** The number by which lines name their file. Spark spells a local URI in two ways. */
export const fileNumber = (uri: string): string =>
  `shiftrightunsigned(xxhash64(regexp_replace(${uri}, '^file:/+', '')), 16)`;

/**
 * Each line after a space, or as hex after an `x` if TRANSFORM would alter it. The number of its split
 * goes before the first line of a task or, where tasks have several splits, before every line.
 */
export function linesOfText(
  view: string,
  splitBytes: number,
  newline: number,
  severalSplits: boolean,
): string {
  const isSafe = `is_valid_utf8(value)${newline === 0x0a ? '' : " AND NOT contains(value, '\\n')"}`;
  const split = `string(${fileNumber('input_file_name()')} + input_file_block_start() DIV ${splitBytes})`;
  const prefix = severalSplits
    ? split
    : `IF(monotonically_increasing_id() & ${2 ** 33 - 1} = 0, ${split}, '')`;
  return `SELECT concat(${prefix}, IF(${isSafe}, concat(' ', value), concat('x', hex(value)))) AS line FROM ${view}`;
}

/** Each task's blocks together, in order. */
export function linesOfBlocks(inputs: readonly [name: string, blocks: Selection][], tasks?: number): string {
  const selects = inputs.map(
    ([name, blocks], order) =>
      `SELECT part${tasks ? ` % ${tasks}` : ''} AS target, '${name}' AS input, ${order} AS dataset, part, task, seq, data ${blocksOf(blocks)}`,
  );
  return `SELECT concat_ws(' ', target, input, data) AS line FROM (
  ${selects.join('\n  UNION ALL ')}
) DISTRIBUTE BY target SORT BY target, dataset, part, task, seq`;
}

/** The same for blocks that each task sent to its own partition. They lie together already. */
export const linesInPlace = (name: string, blocks: Selection): string =>
  `SELECT concat_ws(' ', part, '${name}', data) AS line ${blocksOf(blocks)}`;

export const reportsOf = (table: string): string => `SELECT data ${blocksOf({ table, output: REPORTS })}`;

/** By key, or else by partition. A block's rows stay together, as they have one key and follow each other. */
export const blocksInOrder = (all: readonly Selection[]): string =>
  `SELECT data FROM (${all.map((blocks, order) => `SELECT key, ${order} AS dataset, part, task, seq, data ${blocksOf(blocks)}`).join(' UNION ALL ')})
ORDER BY key, dataset, part, task, seq`;
