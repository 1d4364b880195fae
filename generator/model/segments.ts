// Which of a path's values span segments: what the template says, and the manifest's
// `multiSegment`.
import { spellRoute } from '../../runtime/client/request/segments.js';
import type { Parameter } from '../../runtime/core/declarations.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import { listPlaceholders } from '../naming/route.js';
import type { PathTemplate } from '../openapi/path-template.js';

/** A rule may name placeholders that only some of its operations have. */
export function withMultiSegment(template: PathTemplate, names: string[] = []): PathTemplate {
  const added = names.map((name) => [name, '**'] as const);
  return added.length > 0
    ? { ...template, segments: new Map([...template.segments, ...added]) }
    : template;
}

export const withSegments = (parameters: Parameter[], { segments }: PathTemplate): Parameter[] =>
  parameters.map((parameter) =>
    parameter.in === 'path' && segments.has(parameter.name)
      ? { ...parameter, segments: segments.get(parameter.name) }
      : parameter,
  );

/** The paths that a template can make, as a route spells them. */
export const printReach = ({ path, segments }: PathTemplate): string =>
  spellRoute(
    path,
    [...segments].map(([name, glob]) => ({ name, segments: glob })),
  );

/** Why a capability's own `multiSegment` cannot be right, if it cannot. */
export function multiSegmentFault(
  template: () => PathTemplate,
  names: string[] | undefined,
): string | undefined {
  const known = names ? listPlaceholders(template().path) : [];
  const stray = names?.find((name) => !known.includes(name));
  return stray && `The path has no {${stray}}.${didYouMean(stray, known) || ' Remove it here.'}`;
}
