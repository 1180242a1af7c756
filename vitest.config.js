import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    setupFiles: ['test/support/setup.js'],
    testTimeout: 120_000,
    // Whole jobs run from the build, as worker threads have to.
    server: { deps: { external: [/\/dist\//] } },
  },
});
