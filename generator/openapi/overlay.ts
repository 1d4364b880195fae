// The Overlay Specification, 1.0 and 1.1: actions that change a document without touching its file.
import { exec, type JsonValue } from 'jsonpath-rfc9535';
import { isRecord } from '../../runtime/core/json.js';
import type { DocumentNode } from './document-node.js';
import type { SourceFile } from './sources.js';
import { survey } from './survey.js';

const NO_MATCH =
  "An overlay's target matches nothing, so its action changes and removes nothing. Mend it, or remove the action.";
const NO_OVERLAY =
  'This is not an Overlay file, which has "overlay: 1.0.0" and a list of "actions".';

interface Match {
  value: unknown;
  holder: Record<string, unknown>;
  key: string;
}

/** A copy in which YAML aliases share nothing, so that a change reaches only its target. */
const unshare = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

function merge(value: unknown, update: unknown): unknown {
  if (Array.isArray(value) && Array.isArray(update)) return [...value, ...update];
  if (!isRecord(value) || !isRecord(update)) return update;
  const changed = Object.entries(update).map(([key, child]) => [
    key,
    merge(Object.hasOwn(value, key) ? value[key] : undefined, child),
  ]);
  return { ...value, ...Object.fromEntries(changed) };
}

function select(top: { document: unknown }, query: DocumentNode): Match[] {
  const matches = new Map<string, Match>();
  try {
    exec(top.document as JsonValue, String(query.value), (value, path) => {
      // The library escapes each key as a normalised path spells it.
      const keys = path.map((key) =>
        JSON.parse(
          `"${String(key).replace(/\\.|"/g, (text) => ({ "\\'": "'", '"': '\\"' })[text] ?? text)}"`,
        ),
      );
      const route = ['document', ...keys];
      const holder = route.slice(0, -1).reduce((parent, key) => parent[key], top);
      matches.set(JSON.stringify(route), { value, holder, key: route.at(-1) });
    });
  } catch (error) {
    query.refuse(
      `${JSON.stringify(query.value)} is not an RFC 9535 JSONPath. ${(error as Error).message}`,
    );
  }
  return [...matches.values()];
}

function remove(matches: Match[]): void {
  for (const { holder, key } of matches) delete holder[key];
  // Holes are closed afterwards, since closing one moves the items behind it.
  for (const holder of new Set<unknown>(matches.map((match) => match.holder))) {
    if (Array.isArray(holder)) holder.splice(0, holder.length, ...holder.filter(() => true));
  }
}

function change(matches: Match[], action: DocumentNode, top: { document: unknown }): void {
  const copied = action.has('copy') ? select(top, action.at('copy')) : [];
  if (action.has('copy') && copied.length !== 1)
    action.at('copy').refuse(`"copy" must match one value, and matches ${copied.length}.`);
  const update = copied[0] ? copied[0].value : action.at('update').value;
  if (update === undefined) action.refuse('An action needs "update", "copy" or "remove: true".');
  // A match inside another is changed first, so that the outer one takes the change along.
  for (const { holder, key } of matches.reverse()) {
    const value = holder[key];
    if (isRecord(value) && !isRecord(update))
      action.refuse('The target is an object, so its update must be one too.');
    holder[key] = merge(
      value,
      unshare(Array.isArray(value) && !Array.isArray(update) ? [update] : update),
    );
  }
}

/** Applies the overlay's actions to `document`, in order. */
export function applyOverlay(document: SourceFile, overlay: DocumentNode): void {
  const isVersion1 = /^1(?:\.|$)/.test(overlay.text('overlay') ?? '');
  if (!isVersion1 || !Array.isArray(overlay.at('actions').value)) overlay.refuse(NO_OVERLAY);
  const top = { document: unshare(document.data) };
  for (const action of overlay.at('actions').children()) {
    if (!action.text('target'))
      action.refuse('An action needs a "target": a JSONPath such as $.info.');
    const matches = select(top, action.at('target'));
    if (matches.length === 0)
      document.sources.notes.add(action.at('target'), NO_MATCH, action.text('target'));
    if (action.flag('remove')) remove(matches);
    else change(matches, action, top);
  }
  document.data = top.document;
  document.addresses = survey(top.document, document.label);
}
