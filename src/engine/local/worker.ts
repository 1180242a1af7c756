import { parentPort, workerData } from 'node:worker_threads';
import { Runner, type StageSetup, type TaskRequest } from './runner.js';

export interface WorkerMessage {
  /** Comes with the first task of each stage. */
  readonly setup?: StageSetup;
  readonly request: TaskRequest;
}

let runner: Runner;

const countOffLoad = (): number => Atomics.sub(workerData as Int32Array, 0, 1);

async function answer({ setup, request }: WorkerMessage): Promise<void> {
  if (setup) {
    runner = new Runner(setup);
    // A failure is met again, and reported, by the task.
    await import(setup.kernel.module).then(countOffLoad, countOffLoad);
  }
  parentPort!.postMessage(await runner.run(request));
}

countOffLoad();
parentPort!.on('message', (message: WorkerMessage) => void answer(message));
