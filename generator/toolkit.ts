// The toolkit's own files, found the same way from its sources and an installed copy.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** Loads a large CommonJS package. `import` would first scan all of its text for exports. */
export const require = createRequire(import.meta.url);

const TOOLKIT = dirname(require.resolve('capsmith/package.json'));

/** `path` is relative to the toolkit's package. */
export const toolkitPath = (path: string): string => join(TOOLKIT, path);

export const toolkitVersion = (): string => require('capsmith/package.json').version;
