import { defineConfig } from 'vitest/config';

/** These kill servers and databases again and again, or time a repository, which takes CI past its 15 minutes. */
const SLOW = [
  'test/ops/crash.test.ts',
  'test/ops/fleet.test.ts',
  'test/store/faults.test.ts',
  'test/docs/repository.test.ts',
];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'slow' ? [...SLOW, 'test/agents/real.test.ts'] : ['test/**/*.test.ts'],
    exclude: mode === 'slow' ? [] : SLOW,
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
}));
