// The id that an operation would have if no other wanted it.
import { chooseAction } from './action.js';
import { chooseResource, type Resource } from './resource.js';
import type { Wording } from './wording.js';

export interface Draft extends Resource {
  wording: Wording;
  domain: string[];
  action: string;
}

export function draftId(wording: Wording, domain: string[]): Draft {
  const action = chooseAction(wording);
  return { wording, domain, action, ...chooseResource(wording, domain, action) };
}
