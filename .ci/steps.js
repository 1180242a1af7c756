// The checks, ordered so that two cores stay busy. They all end with this process, however it ends.
import { spawnTethered } from '../test/integration/servers/processes.js';

/** The end of a failed step's errors is said again last, where the other steps' output cannot bury it. */
const REPEATED_CHARACTERS = 3000;
const [outcomes, failures] = [[], []];

/** Returns whether it succeeded. */
async function step(command) {
  const [started, child] = [Date.now(), spawnTethered(command.split(' '), { stdio: ['ignore', 1, 'pipe'] })];
  child.stderr.pipe(process.stderr);
  const [code] = await child.ended;
  if (code !== 0) failures.push(child.said.slice(-REPEATED_CHARACTERS));
  outcomes.push(
    `${code === 0 ? 'ok' : 'FAILED'}\t${Math.round((Date.now() - started) / 1000)} s\t${command}`,
  );
  if (code !== 0) process.exitCode = 1;
  return code === 0;
}

const tests = (project) => step(`npx vitest run --project ${project}`);

const lint = step('npm run lint');
if (await step('npm run build')) {
  const installed = step('node test/integration/servers/install.js');
  // The tests of the heavy servers often wait, so the others run beside them.
  await Promise.all([
    installed.then((isThere) => isThere && tests('heavy')),
    lint.then(async () => (await installed) && tests('light')),
    tests('node'),
  ]);
}
await lint;
console.log([...failures, ...outcomes].join('\n'));
