// The checks, ordered so that two cores stay busy. They all end with this process, however it ends.
import { spawnTethered } from '../test/integration/servers/processes.js';

const outcomes = [];

/** Returns whether it succeeded. */
async function step(command) {
  const [started, child] = [Date.now(), spawnTethered(command.split(' '), { stdio: ['ignore', 1, 2] })];
  const [code] = await child.ended;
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
    tests('node').then(async () => (await installed) && tests('light')),
  ]);
}
await lint;
console.log(outcomes.join('\n'));
