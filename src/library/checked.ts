// The door of the library. A program that the compiler has not seen may misspell an option or give
// `'false'` for false, and a job would then print what it was asked to hide. So each call is held to its spec.
import { isRecord } from '../command/kinds.js';
import { MESSAGES } from '../command/shared.js';
import type { Options, Spec } from '../command/spec.js';
import type { Progress } from '../engine/engine.js';
import { CitytraceError, usageError } from '../errors.js';
import { sayIn } from '../language/catalogue.js';
import { printable } from '../wording.js';

export type Job = (...values: never[]) => Promise<unknown>;

/** The spec of each function that `checked` has made. */
export const SPECS = new Map<Job, Spec>();

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(row[j] + Number(a[i] !== b[j]), row[j + 1] + 1, next[j] + 1));
    row = next;
  }
  return row[b.length];
}

function nearest(given: string, names: readonly string[]): string {
  const letters = given.toLowerCase().replace(/[-_]/g, '');
  // A name that is cut short or added to is nearer than its count of edits says.
  const distances = names
    .map((name) => name.toLowerCase())
    .map(
      (name) =>
        editDistance(letters, name) -
        Math.abs(letters.length - name.length) * (name.startsWith(letters) ? 0.9 : 0.4),
    );
  return names[distances.indexOf(Math.min(...distances))];
}

/** Without its text, which may be a key or a password. */
function describe(value: unknown): string {
  if (Array.isArray(value)) return 'this array';
  if (typeof value === 'object' && value !== null) return 'this object';
  return value === null || Number.isNaN(value) ? String(value) : `a ${typeof value}`;
}

function checkOptions(job: string, given: unknown, known: Options): void {
  if (given === undefined) return;
  if (!isRecord(given))
    throw usageError(`${job}: the options must be an object, and not ${describe(given)}.`);
  const options: Options = { ...known, ...MESSAGES };
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(options, name))
      throw usageError(
        `${job} has no option "${printable(name)}". The nearest is "${nearest(name, Object.keys(known))}".`,
      );
    const { holds, words } = options[name].kind;
    if (!holds(value))
      throw usageError(`${job}: the option "${name}" must be ${words}, and not ${describe(value)}.`);
  }
}

/** The job as the library offers it: loaded at its first call, and refusing options that the spec does not allow. */
export function checked<Loaded extends Job>(spec: Spec, load: () => Promise<Loaded>): Loaded {
  const name = spec.name.replace(/ (.)/g, (_, letter: string) => letter.toUpperCase());
  const place = spec.arguments?.length ?? 0;
  const start = async (values: unknown[]): Promise<unknown> => {
    checkOptions(name, values[place], spec.options);
    if (values.slice(place + 1).some((value) => isRecord(value)))
      throw usageError(`${name} takes one object of options, as argument ${place + 1}. Put them all in it.`);
    // The caller may change its object while the job loads.
    values[place] = { ...(values[place] as object) };
    return (await load())(...(values as never[]));
  };
  const call = (...values: unknown[]): Promise<unknown> => {
    const { lang, onProgress } = (values[place] ?? {}) as { lang?: unknown; onProgress?: unknown };
    if (typeof lang !== 'string') return start(values);
    const say = sayIn(lang);
    if (typeof onProgress === 'function') {
      const told = (progress: Progress): unknown =>
        (onProgress as (progress: Progress) => unknown)(
          progress.warning ? { ...progress, warning: say(progress.warning) } : progress,
        );
      values[place] = { ...(values[place] as object), onProgress: told };
    }
    return start(values).catch((error: unknown) => {
      if (error instanceof CitytraceError) error.message = say(error.message);
      throw error;
    });
  };
  SPECS.set(call, spec);
  return Object.defineProperty(call, 'name', { value: name }) as Job as Loaded;
}
