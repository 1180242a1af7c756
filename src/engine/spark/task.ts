// The program that Spark's TRANSFORM runs on each executor: lines in, the stage's kernel, rows out.
import { readFileSync, readSync, writeSync } from 'node:fs';
import { deserialize } from 'node:v8';
import { aligned } from '../../columns/block.js';
import { ByteBuffer, textOf, utf8, viewOf } from '../../columns/bytes.js';
import { sum } from '../../columns/sort.js';
import { inputError, toFailure } from '../../errors.js';
import { wholeLines } from '../../io/streams.js';
import { lineTooLong, MAX_LINE_BYTES, type Piece, type Task } from '../engine.js';
import { loadKernel } from '../kernels.js';
import { openedPart } from '../splits.js';
import {
  BlockJoiner,
  encodeReport,
  type MapSetup,
  REPORTS,
  ROW_BYTES,
  type FilePart,
  decodeSplit,
  type SplitLine,
  type StageFile,
} from './protocol.js';
import { PACKAGE_ROOT } from './submit.js';

const [LF, SPACE, HEX, ZERO] = utf8('\n x0');

const stage = deserialize(readFileSync(process.argv[2])) as StageFile;

function broadcastBlocks(name: string): Uint8Array[] {
  const { file, lengths } = stage.broadcast[name];
  if (lengths.length === 0) return [];
  const bytes = readFileSync(file);
  const own = bytes.byteOffset % 8 === 0 ? bytes : Uint8Array.from(bytes);
  let at = 0;
  return lengths.map(
    (length) =>
      new Uint8Array(own.buffer, own.byteOffset + (at += aligned(length)) - aligned(length), length),
  );
}

const prepared = { ...stage.kernel, module: new URL(stage.kernel.module, PACKAGE_ROOT).href };
const runKernel = await loadKernel(prepared, stage.params, broadcastBlocks);

let unwritten = '';

function write(text: string, flush = false): void {
  unwritten += text;
  if (unwritten.length < 2 ** 18 && !flush) return;
  const bytes = Buffer.from(unwritten, 'latin1');
  for (let at = 0; at < bytes.length;) at += writeSync(1, bytes, at);
  unwritten = '';
}

/** A kernel's own error is reported rather than thrown, so that Spark neither retries nor buries it. */
async function runTask(
  number: number,
  inputs: Map<string, Uint8Array[]>,
  input: () => unknown,
): Promise<void> {
  const sizes = new Map<string, Map<number, number>>();
  let rows = 0;
  const emit = (output: string, partition: number, key: string, parts: Uint8Array[]): void => {
    const block = Buffer.concat(parts);
    const byPartition = sizes.get(output) ?? new Map<number, number>();
    sizes.set(output, byPartition.set(partition, (byPartition.get(partition) ?? 0) + block.length));
    for (let at = 0; at < block.length; at += ROW_BYTES) {
      const data = (at + ROW_BYTES < block.length ? '+' : '.') + block.toString('base64', at, at + ROW_BYTES);
      write(`${output}\t${partition}\t${number}\t${rows++}\tk${key}\t${data}\n`);
    }
  };
  const task: Task = {
    partition: number,
    memory: stage.taskMemory,
    blocks: (name) => inputs.get(name) ?? [],
    size: (name) => sum((inputs.get(name) ?? []).map((block) => block.length)),
    emit: (output, partition, parts) => emit(output, partition, '', parts),
    emitOrdered: (output, key, parts) => emit(output, 0, Buffer.from(key).toString('hex'), parts),
    // Blocks leave as they are sent.
    commit: () => {},
  };
  let outcome;
  try {
    outcome = { result: await runKernel(task, await input()) };
  } catch (error) {
    outcome = { failure: toFailure(error) };
  }
  write(`${REPORTS}\t0\t${number}\t0\tk\t${encodeReport({ task: number, sizes, ...outcome })}\n`);
}

function* standardInput(): Generator<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(2 ** 21);
  for (let count; (count = readSync(0, bytes)) > 0;) yield bytes.subarray(0, count);
}

/** Calls `onLine` with each line of standard input, without its end. If it returns a promise, the line is offered again after it. */
async function readLines(
  onLine: (bytes: Buffer, view: DataView, start: number, end: number) => Promise<void> | void,
): Promise<void> {
  for await (const bytes of wholeLines(standardInput())) {
    const view = viewOf(bytes);
    for (let start = 0, end; (end = bytes.indexOf(LF, start)) >= 0; start = end + 1)
      for (let pending; (pending = onLine(bytes, view, start, end));) await pending;
  }
}

async function runGroups(): Promise<void> {
  const joiner = new BlockJoiner();
  let inputs = new Map<string, Uint8Array[]>();
  let current = -1;
  const finish = async (): Promise<void> => {
    if (current >= 0) await runTask(current, inputs, () => undefined);
    [inputs, current] = [new Map<string, Uint8Array[]>(), -1];
  };
  await readLines((bytes, _, start, end) => {
    const [task, name] = bytes.toString('latin1', start, Math.min(end, start + 80)).split(' ', 2);
    if (current >= 0 && Number(task) !== current) return finish();
    current = Number(task);
    const block = joiner.add(bytes.toString('latin1', start + task.length + name.length + 2, end));
    if (!inputs.has(name)) inputs.set(name, []);
    if (block) inputs.get(name)!.push(block);
    return undefined;
  });
  await finish();
}

async function runPieces({ splits, sources, pieceBytes, carries, finals }: MapSetup): Promise<void> {
  const text = new ByteBuffer(pieceBytes + 2 ** 16);
  let split: FilePart | undefined;
  let done = 0;
  let tooLong = false;
  const finish = async (): Promise<void> => {
    if (!split || (text.length === 0 && !tooLong) || done === split.pieces) return void (text.length = 0);
    const { source, firstPiece, pieces, startsFile } = split;
    const { name, plan, holdsSplits, opener } = sources[source];
    const number = firstPiece + done;
    await runTask(number, new Map(), async (): Promise<Piece<unknown>> => {
      if (tooLong) throw lineTooLong(name);
      // No split fills its last piece, unless it is a compressed file that expands beyond all measure.
      if (done + 1 === pieces)
        throw inputError(`${name}: it expands too much for Spark to read it. Unpack it first.`);
      const line: SplitLine = holdsSplits
        ? decodeSplit(textOf(text.contents()))
        : { bytes: text.contents(), opener };
      return {
        plan,
        source,
        bytes: line.bytes,
        part: await openedPart(line),
        first: startsFile && done === 0,
        carry: carries.get(number),
        final: finals.has(number),
      };
    });
    [text.length, tooLong, done] = [0, false, done + 1];
  };
  await readLines((bytes, view, start, end) => {
    let at = start;
    let number = 0;
    for (; bytes[at] !== SPACE && bytes[at] !== HEX; at++) number = 10 * number + (bytes[at] - ZERO);
    const isNewSplit = at > start && splits.get(number) !== split;
    if (text.length >= (isNewSplit || (split && sources[split.source].holdsSplits) ? 1 : pieceBytes))
      return finish();
    if (isNewSplit) [split, done] = [splits.get(number), 0];
    if (!split)
      throw new Error(
        'Spark read a split that citytrace did not plan. Check that no input is still growing.',
      );
    if (bytes[at] === SPACE) text.append(view, at + 1, end);
    else text.appendAll(Buffer.from(bytes.toString('latin1', at + 1, end), 'hex'));
    text.push(sources[split.source].newline);
    tooLong ||= end - at > (sources[split.source].longestLine ?? MAX_LINE_BYTES);
    return undefined;
  });
  await finish();
}

await (stage.map ? runPieces(stage.map) : runGroups());
write('', true);
