// The argument that tools of paged lists take beside their own.
import type { JsonSchema } from '../../core/declarations.js';

export const RESUME_SCHEMA: JsonSchema = {
  type: 'string',
  description: 'Only as nextPage gives it.',
};

/** It steps aside for a capability's own argument of that name. */
export const resumeArgumentOf = ({ properties }: JsonSchema): string =>
  properties?.resume ? 'resumeList' : 'resume';
