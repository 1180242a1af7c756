import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { installActionlint } from './servers/conda.js';
import { run } from './servers/processes.js';

it('has a workflow for GitHub that actionlint accepts', async () => {
  const workflow = fileURLToPath(new URL('../../.github/workflows/test.yml', import.meta.url));
  const { stdout } = await run([join(await installActionlint(), 'bin', 'actionlint'), workflow]);
  expect(stdout).toBe('');
});
