import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { errorMessage, toFailure } from '../../errors.js';
import type { Budget } from './budget.js';
import { Runner, type StageSetup, type TaskReply, type TaskRequest } from './runner.js';
import type { WorkerMessage } from './worker.js';

interface Lane {
  run(setup: StageSetup, request: TaskRequest): Promise<TaskReply>;
  stop(): Promise<unknown>;
}

/**
 * An idle thread rests before it ends. A run that follows soon takes it over, with its code already loaded and
 * optimized. And Node 20 can abort the process if a thread ends while its code is still being optimized.
 */
const REST_MILLISECONDS = 1000;

/** Each with the budget that it has grown to, which only a run with the same one can afford. */
const resting = new Map<Lane, { budget: string; timer: NodeJS.Timeout }>();

function wakeLane(budget: string): Lane | undefined {
  for (const [lane, rest] of resting) {
    if (rest.budget !== budget) continue;
    clearTimeout(rest.timer);
    resting.delete(lane);
    return lane;
  }
  return undefined;
}

function inlineLane(): Lane {
  let runner: Runner | undefined;
  let latest: Promise<TaskReply> | undefined;
  return {
    // The wait lets signals and the progress bar in between tasks.
    run: (setup, request) =>
      (latest = setImmediate().then(() => {
        if (runner?.setup !== setup) runner = new Runner(setup);
        return runner.run(request);
      })),
    stop: async () => latest,
  };
}

function workerLane(limits: Budget): Lane {
  // A thread that is ended while it loads modules leaves their files open, so it counts off its loads.
  const loads = new Int32Array(new SharedArrayBuffer(4)).fill(1);
  const worker = new Worker(new URL('./worker.js', import.meta.url), {
    execArgv: workerFlags(),
    workerData: loads,
    resourceLimits: { maxYoungGenerationSizeMb: limits.youngHeapMegabytes },
  });
  let current: StageSetup | undefined;
  let answer: ((reply: TaskReply) => void) | undefined;
  let death: TaskReply | undefined;
  const die = (cause: unknown): void => {
    const error = new Error(`A worker thread stopped: ${errorMessage(cause)}`);
    death ??= { failure: toFailure(error), segments: [] };
    answer?.(death);
  };
  worker.on('message', (reply: TaskReply) => {
    // An idle thread must not keep a program alive that never reads its result.
    worker.unref();
    answer?.(reply);
    answer = undefined;
  });
  worker.on('error', die).on('exit', die).unref();
  const end = async (ref: boolean): Promise<unknown> => {
    while (Atomics.load(loads, 0) > 0 && !death) await sleep(10, undefined, { ref });
    return worker.terminate();
  };
  const lane: Lane = {
    run: (setup, request) =>
      new Promise((resolve) => {
        if (death) return resolve(death);
        answer = resolve;
        worker.ref();
        if (setup !== current) Atomics.add(loads, 0, 1);
        worker.postMessage({ setup: setup === current ? undefined : setup, request } satisfies WorkerMessage);
        current = setup;
      }),
    stop: async () => {
      if (answer || death) {
        worker.removeAllListeners('message').ref();
        return end(true);
      }
      const timer = setTimeout(() => resting.delete(lane) && void end(false), REST_MILLISECONDS).unref();
      return void resting.set(lane, { budget: JSON.stringify(limits), timer });
    },
  };
  return lane;
}

/** Workers inherit the caller's flags, and refuse to start with the one that `node --eval` takes. */
function workerFlags(): string[] | undefined {
  return process.execArgv.some((flag) => flag.startsWith('--input-type')) ? [] : undefined;
}

/** Runs tasks in the calling thread until `useThreads` is called, and on worker threads from then on. */
export class Pool {
  private readonly lanes = [inlineLane()];
  private isClosed = false;
  private idle = [...this.lanes];
  private readonly waiting: ((lane: Lane) => void)[] = [];

  constructor(private readonly limits: Budget) {}

  useThreads(): void {
    if (this.lanes.length > 1 || this.isClosed) return;
    this.idle = [];
    for (let i = 0; i < this.limits.threads; i++) {
      const lane = wakeLane(JSON.stringify(this.limits)) ?? workerLane(this.limits);
      this.lanes.push(lane);
      this.offer(lane);
    }
  }

  async run(setup: StageSetup, request: TaskRequest): Promise<TaskReply> {
    const lane = this.idle.pop() ?? (await new Promise<Lane>((resolve) => this.waiting.push(resolve)));
    if (this.isClosed) return new Promise(() => {});
    const reply = await lane.run(setup, request);
    if (lane !== this.lanes[0] || this.lanes.length === 1) this.offer(lane);
    return reply;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.idle.length = this.waiting.length = 0;
    await Promise.all(this.lanes.splice(0).map((lane) => lane.stop()));
  }

  private offer(lane: Lane): void {
    if (this.isClosed) return;
    const next = this.waiting.shift();
    if (next) next(lane);
    else this.idle.push(lane);
  }
}
