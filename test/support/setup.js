import fc from 'fast-check';
import { afterAll, vi } from 'vitest';
import { removeFolders } from './files.js';

afterAll(() => {
  removeFolders();
  vi.unstubAllEnvs();
});

fc.configureGlobal({ seed: Number(process.env.CITYTRACE_SEED ?? 20180901) });

// The command line speaks the locale's language.
delete process.env.LC_ALL;
process.env.LC_MESSAGES = 'C';
