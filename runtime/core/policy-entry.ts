// How an entry of the policy is read, in a call and in the generator's account of it alike.
import type { PolicyEntry } from './declarations.js';

/** Whether it has a condition or a limit. */
export const isBounded = ({ when, unless, limit }: PolicyEntry): boolean =>
  Boolean(when || unless || limit);

/** Many APIs ignore letter case, outer spaces and how an accent is encoded. */
export const foldText = (text: string): string => text.normalize('NFKC').trim().toLowerCase();

/** Another letter case is a doubt, so it is enough to restrict a caller and never to allow one. */
export const chooseSpelling = ({ effect }: PolicyEntry): ((name: string) => string) =>
  effect === 'allow' ? (name) => name : foldText;
