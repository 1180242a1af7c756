import { join } from 'node:path';
import { cached, citytrace, printRatio, race } from './harness.js';

export function benchmark({ rounds }) {
  const sides = {
    node: { label: 'bare Node', command: [process.execPath, '--eval', '0'] },
    help: { label: 'citytrace --help', command: citytrace('--help') },
  };
  const taps = process.env.CITYTRACE_DATA && join(process.env.CITYTRACE_DATA, 'metro/shenzhen.csv');
  if (taps) {
    const command = citytrace('metro', 'similar', taps, '-o', cached('shenzhen.csv'));
    sides.shenzhen = { label: 'metro similar on the Shenzhen file', command };
  }
  const { node, help, shenzhen } = race(sides, { rounds: 7 * rounds, input: taps ?? process.execPath });
  printRatio("--help: times bare Node's time", help.seconds / node.seconds);
  if (shenzhen) printRatio('the Shenzhen file: seconds', shenzhen.seconds);
  else console.log('  CITYTRACE_DATA names no folder, so the Shenzhen file was not run.');
}
