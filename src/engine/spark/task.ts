import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { sum } from '../../columns/sort.js';
import { toFailure } from '../../errors.js';
import type { Piece, Task } from '../engine.js';
import type { RunTask } from '../kernels.js';
import { openedPart, PieceBuffer, splitsOfStretch } from '../splits.js';
import { type Channel, REQUESTS } from './channel.js';
import { type Block, BlockJoiner, encodeHead, type Errand, type GroupSetup, HEAD_BYTES } from './protocol.js';
import { type MapSetup, outputNumber, RECORD_BYTES, type Report, type StageFile } from './protocol.js';

const NO_KEY = new Uint8Array(0);
/** What Java says after the last item of its input. After any other turn it says 0. */
const END = -1;

const pieceBuffer = new PieceBuffer();

/** One of Spark's tasks, which runs the stage's kernel on several pieces or partitions. */
export class SparkTask {
  private readonly report: Report;

  constructor(
    private readonly channel: Channel,
    name: string,
    part: number,
    private readonly stage: StageFile,
    private readonly kernel: () => Promise<RunTask>,
  ) {
    const nothing = { outcomes: [], sizes: new Map(), scattered: new Set<string>(), pieces: [], checksum: 0 };
    this.report = { stage: name, part, ...nothing };
  }

  async run(): Promise<Report> {
    const { work } = this.stage;
    await ('errands' in work ? this.runErrands(work) : this.runGroups(work));
    return this.report;
  }

  /** A whole turn is read before any of it is given, since the channel serves one request at a time. */
  private *input<Item>(read: (length: number) => Item | undefined): Generator<Item> {
    for (let length = 0; length !== END;) {
      const items: Item[] = [];
      for (this.channel.writeInt(REQUESTS.next); (length = this.channel.readInt()) > 0;) {
        const item = read(length);
        if (item) items.push(item);
      }
      yield* items;
    }
  }

  private async runGroups({ inputs, taskOfPartition, isInOrder }: GroupSetup): Promise<void> {
    const [joiner, waiting] = [new BlockJoiner(), new Map<number, Block[]>()];
    const runWaiting = async (): Promise<void> => {
      for (const [task, blocks] of [...waiting].sort(([a], [b]) => a - b)) {
        blocks.sort(
          (a, b) => a.input - b.input || a.partition - b.partition || a.task - b.task || a.number - b.number,
        );
        const named = (name: string): Uint8Array[] =>
          blocks.filter(({ input }) => inputs[input] === name).map(({ bytes }) => bytes);
        await this.runKernel(task, named, () => undefined);
      }
      waiting.clear();
    };
    for (const block of this.input((length) => joiner.add(length, (target) => this.channel.fill(target)))) {
      const task = taskOfPartition[block.partition];
      if (isInOrder && !waiting.has(task)) await runWaiting();
      if (!waiting.has(task)) waiting.set(task, []);
      waiting.get(task)!.push(block);
    }
    await runWaiting();
  }

  private async runErrands({ errands, carries }: MapSetup): Promise<void> {
    const { report } = this;
    const batches = this.input((length) => {
      const batch = this.channel.fill(Buffer.allocUnsafeSlow(length));
      report.checksum = crc32(batch, report.checksum);
      return batch;
    });
    for (const errand of deserialize(errands[report.part]) as Errand[]) {
      const { source, plan, content, firstPiece, pieces } = errand;
      let count = 0;
      try {
        for await (const split of 'cutter' in content ? await splitsOfStretch(content, batches) : [content]) {
          const [task, first] = [firstPiece + count, errand.isFirst && count === 0];
          if (count++ >= pieces) continue;
          const piece = async (): Promise<Piece<unknown>> => ({
            ...{ plan, source, first, carry: carries.get(task) },
            final: split.isFinal ?? errand.isLast,
            part: await openedPart(split),
            bytes: pieceBuffer.read(split.content),
          });
          await this.runKernel(task, () => [], piece);
        }
      } catch (error) {
        if (count < pieces) report.outcomes.push({ task: firstPiece + count, failure: toFailure(error) });
        count++;
      }
      report.pieces.push(count);
    }
  }

  /** A kernel's own error is reported rather than thrown, so that Spark neither retries nor buries it. */
  private async runKernel(
    number: number,
    blocks: (input: string) => Uint8Array[],
    input: () => unknown,
  ): Promise<void> {
    const sent = { task: number, number: 0 };
    const task: Task = {
      partition: number,
      memory: this.stage.taskMemory,
      blocks,
      size: (name) => sum(blocks(name).map(({ length }) => length)),
      emit: (output, partition, parts) => this.emit(sent, output, partition, NO_KEY, parts),
      emitOrdered: (output, key, parts) => this.emit(sent, output, number, key, parts),
      // Blocks leave as they are sent.
      commit: () => {},
    };
    try {
      const runTask = await this.kernel();
      // A result may be a view of memory that the next task uses.
      const result = serialize(await runTask(task, await input()));
      this.report.outcomes.push({ task: number, result });
    } catch (error) {
      this.report.outcomes.push({ task: number, failure: toFailure(error) });
    }
  }

  private emit(
    sent: { task: number; number: number },
    name: string,
    partition: number,
    key: Uint8Array,
    parts: Uint8Array[],
  ): void {
    const [{ channel }, { sizes, scattered }] = [this, this.report];
    const blockLength = sum(parts.map(({ length }) => length));
    const byPartition = sizes.get(name) ?? new Map<number, number>();
    sizes.set(name, byPartition.set(partition, (byPartition.get(partition) ?? 0) + blockLength));
    if (partition !== sent.task) scattered.add(name);
    const head = { input: 0, partition, output: outputNumber(name), blockLength, keyLength: key.length };
    let [left, room] = [blockLength, 0];
    for (const part of parts) {
      for (let at = 0; at < part.length;) {
        if (room === 0) {
          left -= room = Math.min(left, RECORD_BYTES);
          channel.writeInt(REQUESTS.emit).writeInt(HEAD_BYTES + key.length + room);
          channel.write(encodeHead({ ...head, task: sent.task, number: sent.number++ })).write(key);
        }
        const bytes = part.subarray(at, at + room);
        channel.write(bytes);
        [at, room] = [at + bytes.length, room - bytes.length];
      }
    }
  }
}
