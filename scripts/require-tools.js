// `npm install -g` of a git URL runs `prepare` without the tools that it needs.
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/assemblyscript')) {
  console.error(
    'npm cannot build a git URL for -g. Run `npm pack URL`, and then `npm install -g` the archive that it makes.',
  );
  process.exit(1);
}
