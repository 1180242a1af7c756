import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError } from '../errors.js';
import { dedupeSteps } from './dedupe.js';
import { metroSteps } from './metro.js';
import { parcelsSteps } from './parcels.js';
import { platesSteps } from './plates.js';
import type { Control, DemoStep } from './step.js';
import { tracesSteps } from './traces.js';

export type { DemoStep };

export interface DemoOptions extends Control {
  /** The folder to write in. The default is `citytrace-demo`. */
  output?: string;
}

const JOBS = [metroSteps, tracesSteps, dedupeSteps, platesSteps, parcelsSteps];

/** Makes a small city and runs the jobs on it. */
export async function demo({ output: folder = 'citytrace-demo', ...control }: DemoOptions = {}): Promise<
  DemoStep[]
> {
  await mkdir(folder, { recursive: true }).catch((error) => Promise.reject(fileError(folder, error)));
  const steps: DemoStep[] = [];
  for (const job of JOBS) steps.push(...(await job((name) => join(folder, name), control)));
  return steps;
}
