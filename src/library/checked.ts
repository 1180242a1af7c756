// The door of the library. A program that the compiler has not seen may misspell an option or give
// `'false'` for false, and a job would then print what it was asked to hide. So each call is held to its types.
import { readFileSync } from 'node:fs';
import { usageError } from '../errors.js';
import { printable } from '../wording.js';
import { inWords, isOneOf, isRecord, type Kind } from './kinds.js';

interface Signature {
  /** Which argument the options are. */
  readonly place: number;
  readonly options: Readonly<Record<string, Kind[]>>;
}

/** Options mirror the flags. These two are about printing, so here they have nothing to do. */
const OF_MESSAGES: Signature['options'] = { quiet: ['boolean'], debug: ['boolean'] };

let signatures: Record<string, Signature> | undefined;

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

function checkOptions(job: string, given: unknown, known: Signature['options']): void {
  if (given === undefined) return;
  if (!isRecord(given))
    throw usageError(`${job}: the options must be an object, and not ${describe(given)}.`);
  const options = { ...known, ...OF_MESSAGES };
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(options, name))
      throw usageError(
        `${job} has no option "${printable(name)}". The nearest is "${nearest(name, Object.keys(known))}".`,
      );
    if (!isOneOf(options[name], value))
      throw usageError(
        `${job}: the option "${name}" must be ${inWords(options[name])}, and not ${describe(value)}.`,
      );
  }
}

/** The same function, which first refuses options that its types do not allow. */
export function checked<Job extends (...values: never[]) => Promise<unknown>>(job: Job): Job {
  const call = async (...values: never[]): Promise<unknown> => {
    signatures ??= JSON.parse(readFileSync(new URL('options.json', import.meta.url), 'utf8')) as Record<
      string,
      Signature
    >;
    const { place, options } = signatures[job.name];
    checkOptions(job.name, values[place], options);
    if (values.slice(place + 1).some((value) => isRecord(value)))
      throw usageError(
        `${job.name} takes one object of options, as argument ${place + 1}. Put them all in it.`,
      );
    return job(...values);
  };
  return Object.defineProperty(call, 'name', { value: job.name }) as Job;
}
