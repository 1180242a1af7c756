import { defineConfig } from 'vitest/config';

const common = {
  setupFiles: ['test/support/setup.js'],
  // Whole jobs run from the build, as worker threads have to.
  server: { deps: { external: [/\/dist\//] } },
};

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...common,
          name: 'node',
          include: ['test/**/*.test.js'],
          exclude: ['test/integration/**'],
          testTimeout: 120_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          ...common,
          name: 'integration',
          include: ['test/integration/**/*.test.js'],
          globalSetup: ['test/integration/setup.js'],
          fileParallelism: false,
          testTimeout: 400_000,
          hookTimeout: 60_000,
        },
      },
    ],
  },
});
