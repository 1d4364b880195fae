// Lays an API's rules and a capability's own entry over each other, giving one set of settings.
import { isRecord } from '../../runtime/core/json.js';
import { type Locate, type OperationOverride, type Rule, within } from '../manifest/format.js';
import type { Problem } from '../problems.js';
import { checkSelector, matches, type Selectable } from './selector.js';

/** One rule, or a capability's own entry. */
export interface Layer<Settings = OperationOverride> {
  settings: Settings;
  /** Finds a key of `settings`. */
  locate?: Locate;
  /** What a rule applies to. Absent for a capability's own entry. */
  match?: Rule['match'];
}

export interface LayeredSettings<Settings = OperationOverride> extends Layer<Settings> {
  /** The layer that has the last word on a key. */
  findLayer(key: string): Layer | undefined;
}

/** These add up, so that naming one more field or parameter never drops those named before. */
const CUMULATIVE = new Set(['fixed', 'aliases', 'keywords', 'arguments', 'withhold', 'reveal']);

function addUp(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...new Set([...earlier, ...later])];
  return isRecord(earlier) && isRecord(later) ? { ...earlier, ...later } : later;
}

function merge<Settings extends OperationOverride>(
  rules: Layer[],
  own?: Layer<Settings>,
): LayeredSettings<Settings> {
  const layers: Layer[] = own ? [...rules, own] : rules;
  const settings: Record<string, unknown> = {};
  for (const layer of layers)
    for (const [key, value] of Object.entries(layer.settings))
      settings[key] = CUMULATIVE.has(key) ? addUp(settings[key], value) : value;
  const findLayer = (key: string): Layer | undefined =>
    layers.findLast((layer) => Object.hasOwn(layer.settings, key));
  const last = layers.at(-1)?.locate;
  return {
    settings: settings as Settings,
    locate: last && ((...path) => (findLayer(`${path[0]}`)?.locate ?? last)(...path)),
    findLayer,
  };
}

export interface RuleSources<Settings> {
  rules?: Rule[];
  /** Finds a key of the API that holds the rules. */
  locate?: Locate;
  item: Selectable;
  own?: Layer<Settings>;
  /** Whether the capability would change data under these settings. */
  mutates(layered: LayeredSettings<Settings>): boolean;
}

/**
 * Later rules win, and the capability's own entry wins over all. A selector's `mutates` is judged
 * once the other rules have applied, so "every write" leaves out a POST that one of them makes a
 * read, whatever their order.
 */
export function applyRules<Settings extends OperationOverride>(
  sources: RuleSources<Settings>,
): LayeredSettings<Settings> {
  const { rules = [], locate, item, own } = sources;
  const fitting = rules.flatMap((rule, index) => {
    if (!matches(rule.match, item)) return [];
    const { match, ...settings } = rule;
    const at = locate && within(locate, 'rules', index);
    return { settings, locate: at, match, mutates: match.mutates };
  });
  const unconditional = fitting.filter(({ mutates }) => mutates === undefined);
  const layered = merge(unconditional, own);
  if (unconditional.length === fitting.length) return layered;
  const isWrite = sources.mutates(layered);
  return merge(
    fitting.filter(({ mutates = isWrite }) => mutates === isWrite),
    own,
  );
}

/** `items` is all that the rules could apply to, excluded operations included. */
export const checkRules = (rules: Rule[], items: Selectable[], locate: Locate): Problem[] =>
  rules.flatMap(({ match }, index) =>
    checkSelector(match, items, within(locate, 'rules', index, 'match')),
  );
