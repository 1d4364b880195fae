// Which of a path's values span segments: what the template says, and the manifest's
// `multiSegment`.
import type { PathTemplate } from '../openapi/path-template.js';

/** A rule may name placeholders that only some of its operations have. */
export function withMultiSegment(template: PathTemplate, names: string[] = []): PathTemplate {
  const added = names.map((name) => [name, '**'] as const);
  return { path: template.path, segments: new Map([...template.segments, ...added]) };
}
