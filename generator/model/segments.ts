// Which of a path's values span segments: what the template says, and the manifest's
// `multiSegment`.
import { spellRoute } from '../../runtime/client/request/segments.js';
import type { PathTemplate } from '../openapi/path-template.js';

/** A rule may name placeholders that only some of its operations have. */
export function withMultiSegment(template: PathTemplate, names: string[] = []): PathTemplate {
  const added = names.map((name) => [name, '**'] as const);
  return { path: template.path, segments: new Map([...template.segments, ...added]) };
}

/** The paths that a template can make, as a route spells them. */
export const printReach = ({ path, segments }: PathTemplate): string =>
  spellRoute(
    path,
    [...segments].map(([name, glob]) => ({ name, segments: glob })),
  );
