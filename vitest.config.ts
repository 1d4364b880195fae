import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const root = fileURLToPath(new URL('.', import.meta.url));
const shared = {
  resolve: {
    alias: [
      { find: 'capsmith/runtime', replacement: `${root}runtime/index.ts` },
      { find: 'capsmith/declare/search', replacement: `${root}generator/search/unbuilt.ts` },
      { find: 'capsmith/declare', replacement: `${root}generator/declare/index.ts` },
      { find: /^capsmith\/(plugins\/.+)/, replacement: `${root}$1/index.ts` },
    ],
  },
};
const limits = { testTimeout: 60_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // The default leaves one core idle, and the tests spend much of their time waiting.
    maxWorkers: '100%',
    projects: [
      {
        ...shared,
        test: {
          ...limits,
          name: 'main',
          include: ['tests/**/*.test.ts'],
          exclude: ['tests/interop/**'],
          setupFiles: ['tests/support/equality.ts'],
        },
      },
      // These need other people's programs, which each suite installs for itself.
      {
        ...shared,
        test: {
          name: 'interop',
          include: ['tests/interop/*/*.test.ts'],
          testTimeout: 600_000,
          hookTimeout: 900_000,
          fileParallelism: false,
          // A download or another program's start can fail by chance.
          retry: 1,
        },
      },
    ],
  },
});
