// Reads a policy file, and holds it against an app's model.
import type { Policy } from '../../runtime/core/declarations.js';
import { readManifest } from '../manifest/read.js';
import { type Problem, ProblemsError } from '../problems.js';
import type { PolicyManifest } from './format.js';
import { type PolicySources, resolvePolicy } from './resolve.js';

interface PolicyRequest extends Pick<PolicySources, 'model' | 'items'> {
  root: string;
  /** Relative to `root`. */
  file?: string;
  /** Patterns to allow beside those of the file. */
  allow?: string[];
}

/** Throws all of the policy's mistakes, since a policy that is half read could let more through. */
export function loadPolicy({ root, file, allow = [], model, items }: PolicyRequest): Policy {
  const problems: Problem[] = [];
  const read = file ? readManifest<PolicyManifest>('policy', root, file, problems) : undefined;
  const manifest = { ...read?.manifest, allow: [...(read?.manifest.allow ?? []), ...allow] };
  const resolved = resolvePolicy({ manifest, locate: read?.locate, model, items });
  problems.push(...resolved.problems);
  if (problems.length > 0) throw new ProblemsError(problems);
  return resolved.policy;
}
