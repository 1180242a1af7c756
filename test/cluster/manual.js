import { readFileSync } from 'node:fs';

const page = readFileSync(new URL('../../docs/services.md', import.meta.url), 'utf8').replace(
  / \\\n\s*/g,
  ' ',
);

/** The words of each command of the manual that fits the pattern. */
export const commandsOfManual = (pattern) =>
  page
    .split('\n')
    .filter((line) => pattern.test(line))
    .map((line) => line.match(/"[^"]*"|\S+/g));
