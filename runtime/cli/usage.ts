import { CapsmithError } from '../core/error.js';

/** Wrong usage, for which the exit code is 2. */
export const usageError = (message: string): CapsmithError =>
  new CapsmithError('invalid_arguments', message);
