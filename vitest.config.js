import { defineConfig } from 'vitest/config';

const common = {
  setupFiles: ['test/support/setup.js'],
  // Whole jobs run from the build, as worker threads have to.
  server: { deps: { external: [/\/dist\//] } },
};

/** Each of these files starts a server on Java, and has stopped it when the next begins. */
const HEAVY = ['parcels', 'spark', 'stored', 'stream'].map((name) => `test/integration/${name}.test.js`);

const integration = (name, files) => ({
  test: {
    ...common,
    ...files,
    name,
    setupFiles: [...common.setupFiles, 'test/integration/setup.js'],
    fileParallelism: false,
    testTimeout: 400_000,
    hookTimeout: 400_000,
  },
});

export default defineConfig({
  test: {
    maxWorkers: '100%',
    // Tests whose names say so are run only when asked for, which keeps a whole run within minutes.
    testNamePattern: process.env.CITYTRACE_LONG ? undefined : /^(?![^]*\(long\))/,
    projects: [
      {
        test: {
          ...common,
          name: 'node',
          // Files share the code that earlier ones have loaded and optimized, and so must undo what they change.
          isolate: false,
          include: ['test/**/*.test.js'],
          exclude: ['test/{integration,cluster}/**'],
          testTimeout: 240_000,
          hookTimeout: 60_000,
        },
      },
      // On two busy cores, a server on Java now and then misses a deadline. The log marks a test that was tried again.
      integration('heavy', { include: HEAVY, retry: process.env.CI ? 1 : 0 }),
      integration('light', { include: ['test/integration/*.test.js'], exclude: HEAVY }),
      integration('cluster', { include: ['test/cluster/*.test.js'] }),
    ],
  },
});
