import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Tests start real processes and databases. These limits catch hangs; they do not measure speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // One more than CI has cores, since tests of crashes and deadlines mostly wait.
    maxWorkers: 3,
    // Loading the server afresh for each file takes a tenth of the run.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
  },
});
