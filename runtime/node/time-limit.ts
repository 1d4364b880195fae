import { type Context, createContext, runInContext } from 'node:vm';
import { once } from '../core/once.js';
import type { TimeLimit } from '../core/schema/patterns.js';

const sandbox = once((): Context => createContext({}));

/** Only `node:vm` can stop a regular expression that is running. */
export const withTimeLimit: TimeLimit = (timeoutMs, work) => {
  const context: Context = Object.assign(sandbox(), { work });
  try {
    return runInContext('work()', context, { timeout: timeoutMs });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
};
