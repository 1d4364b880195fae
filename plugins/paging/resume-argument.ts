// The argument that tools of paged lists take beside their own.
import { type JsonSchema, listTypes, type Paging } from '../../runtime/core/index.js';

export const RESUME_SCHEMA: JsonSchema = {
  type: 'string',
  description: 'Only as nextPage gives it.',
};

/** It steps aside for a capability's own argument of that name. */
export const nameResumeArgument = ({ properties }: JsonSchema): string =>
  properties?.resume ? 'resumeList' : 'resume';

/** A cursor that is text can be a bookmark itself, so its tool needs no further argument. */
export const carriesBookmark = (paging: Paging | undefined, { properties }: JsonSchema): boolean =>
  paging?.style === 'cursor' &&
  listTypes(properties?.[paging.argument] ?? {}, () => undefined).has('string');
