// Changes to what a capability's callers may see of its replies.
import type { AppModel, CapabilityModel } from '../model/model.js';
import { covers, withheldBy } from '../model/withholding.js';
import { breaking, type Finding, harmless, wider } from './change.js';

const beyond = (fields: string[], names: string[]): string[] =>
  fields.filter((field) => !names.some((name) => covers(name, field)));

export function* compareWithholding(
  old: CapabilityModel,
  now: CapabilityModel,
  before: AppModel,
  after: AppModel,
): Generator<Finding> {
  const { withhold: was = [], credentialFields: wereCredentials = [] } = withheldBy(old, before);
  const { withhold: is = [], credentialFields: areCredentials = [] } = withheldBy(now, after);
  for (const field of beyond(was, is)) yield wider`The field ${field} is no longer withheld.`;
  for (const field of beyond(is, was)) yield breaking`The field ${field} is now withheld.`;

  const shown = beyond(wereCredentials, [...areCredentials, ...is]);
  const unrevealed = beyond(shown, now.reveal ?? []);
  for (const field of shown)
    yield unrevealed.includes(field)
      ? wider`The document no longer shows ${field} to be a credential, so agents see it if it is sent.`
      : wider`The credential ${field} is now revealed to agents.`;

  // Replies are judged too, so `reveal` also frees fields that the document does not describe.
  const [wasRevealed, isRevealed] = [old.reveal ?? [], now.reveal ?? []];
  const isUndescribed = (name: string): boolean =>
    ![...wereCredentials, ...areCredentials].some((field) => covers(name, field));
  for (const field of beyond(isRevealed, wasRevealed).filter(isUndescribed))
    yield wider`The field ${field} is now revealed to agents.`;

  const hidden = beyond(areCredentials, [...wereCredentials, ...was]);
  const added = beyond(hidden, old.reveal ?? []);
  for (const field of hidden)
    yield added.includes(field)
      ? harmless`The credential ${field} is new, and is withheld from agents.`
      : breaking`The credential ${field} is now withheld from agents.`;
}

/** A new capability that shows what its API's others keep back is a way round them. */
export function newlyRevealed(
  now: CapabilityModel,
  twins: CapabilityModel[],
  after: AppModel,
): Finding | undefined {
  const field = beyond(
    twins.flatMap(({ withhold = [] }) => withhold),
    now.withhold ?? [],
  )[0];
  if (field)
    return wider`It is added at an endpoint where ${field} was withheld, and shows that field.`;
  const unrevealed = withheldBy({ ...now, reveal: undefined }, after).credentialFields ?? [];
  const [credential] = beyond(unrevealed, withheldBy(now, after).credentialFields ?? []);
  return credential
    ? wider`It is added, and reveals the credential ${credential} to agents.`
    : undefined;
}
