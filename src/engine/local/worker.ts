import { parentPort } from 'node:worker_threads';
import { Runner, type StageSetup, type TaskRequest } from './runner.js';

export interface WorkerMessage {
  /** Comes with the first task of each stage. */
  readonly setup?: StageSetup;
  readonly request: TaskRequest;
}

let runner: Runner;

parentPort!.on('message', ({ setup, request }: WorkerMessage) => {
  if (setup) runner = new Runner(setup);
  void runner.run(request).then((reply) => parentPort!.postMessage(reply));
});
