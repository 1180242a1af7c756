/** Runs a library function, and gathers its rows. */
export async function collect(result) {
  const { summary, rows } = await result;
  const all = [];
  for await (const row of rows) all.push(row);
  return { summary, rows: all };
}

/** The ways to run that must all give one answer, each with the number of cases it can afford. `CITYTRACE_FUZZ` multiplies them. */
export const RESOURCES = [
  ['on one thread', { threads: 1 }, 100],
  ['with so little memory that it spills', { threads: 1, memory: '2KB' }, 25],
  ['on several threads', { threads: 3 }, 4],
  ['on several threads that spill', { threads: 2, memory: '2KB' }, 4],
].map(([name, resources, cases]) => [name, resources, cases * Number(process.env.CITYTRACE_FUZZ ?? 1)]);

export const byBytes = (a, b) => Buffer.compare(Buffer.from(String(a)), Buffer.from(String(b)));

export const rounded = (value) => Math.round(value * 1e6) / 1e6;
