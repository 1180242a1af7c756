import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { settle, valuesOf } from '../../command/spec.js';
import { fileError } from '../../errors.js';
import { htmlOf, pageIn } from '../../report/html.js';
import type { Language } from '../../language/say.js';
import { sayIn } from '../../language/catalogue.js';
import type { ReportOptions } from '../../run/options.js';
import { writeTogether } from '../../run/outputs.js';
import { dedupeSteps } from './dedupe.js';
import { metroSteps } from './metro.js';
import { parcelsSteps } from './parcels.js';
import { platesSteps } from './plates.js';
import { DEMO, type DemoOptions } from './specs.js';
import type { DemoStep } from './step.js';
import { tracesSteps } from './traces.js';

const JOBS = [metroSteps, tracesSteps, dedupeSteps, platesSteps, parcelsSteps];

/** A page that links to each report, with its answer. */
async function writeIndex(
  folder: string,
  names: readonly string[],
  language: Language,
  signal?: AbortSignal,
): Promise<string> {
  const [say, path] = [sayIn(language), join(folder, 'index.html')];
  const links = await Promise.all(
    names.map(async (href) => {
      const { title, headline } = pageIn(await readFile(join(folder, href), 'utf8'));
      return { href, title, headline };
    }),
  );
  const headline = say('Five jobs, run on a small made-up city.');
  const page = {
    title: say('Demo'),
    headline,
    language,
    links,
    figures: [],
    sections: [],
    notes: [],
  };
  await writeTogether({ [path]: htmlOf(page) }, signal);
  return path;
}

/** Makes a small city, runs the jobs on it, and writes their reports. */
export async function demo(given: DemoOptions = {}): Promise<DemoStep[]> {
  const { output: folder, lang, ...control } = settle(DEMO, given);
  const language = valuesOf(DEMO.options, given).lang;
  await mkdir(folder, { recursive: true }).catch((error) => Promise.reject(fileError(folder, error)));
  const [steps, reports] = [[] as DemoStep[], [] as string[]];
  const path = (name: string): string => join(folder, name);
  const report = (name: string): ReportOptions => ({
    lang,
    report: path(reports[reports.push(`${name}.html`) - 1]),
  });
  for (const job of JOBS) steps.push(...(await job(path, control, report)));
  const found = `Each job also took --report, and one page links to all ${reports.length} reports.`;
  const index = await writeIndex(folder, reports, language, control.signal);
  return [...steps, { command: 'demo', found, files: [index] }];
}
