// Serves Spark's tasks one after another, until the executor closes the pipe.
import { readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { reaches } from '../../io/remote.js';
import { loadKernel, type RunTask } from '../kernels.js';
import { readBlockFile } from './broadcast.js';
import { Channel, Closed, REQUESTS } from './channel.js';
import type { StageFile } from './protocol.js';
import { PACKAGE_ROOT } from './submit.js';
import { SparkTask } from './task.js';

function openStage(name: string): { name: string; file: StageFile; kernel: () => Promise<RunTask> } {
  const file = deserialize(readFileSync(name)) as StageFile;
  const module = new URL(file.kernel.module, PACKAGE_ROOT).href;
  let prepared: Promise<RunTask> | undefined;
  const kernel = (): Promise<RunTask> =>
    (prepared ??= loadKernel({ ...file.kernel, module }, file.params, (dataset) =>
      (file.broadcast[dataset] ?? []).flatMap(readBlockFile),
    ));
  return { name, file, kernel };
}

const channel = new Channel(0, 1);
reaches.add({ has: () => true, files: channel });
try {
  for (let stage: ReturnType<typeof openStage> | undefined; ;) {
    const [name, part] = [channel.readText(), channel.readInt()];
    if (stage?.name !== name) stage = openStage(name);
    const report = await new SparkTask(channel, name, part, stage.file, stage.kernel).run();
    channel.writeInt(REQUESTS.report).writeSized(serialize(report));
  }
} catch (error) {
  if (!(error instanceof Closed)) throw error;
  // A kernel may have left a connection open.
  process.exit();
}
