// Lays an API's rules and a capability's own entry over each other, giving one set of settings.
import { isRecord } from '../../runtime/core/json.js';
import {
  type Locate,
  type OperationOverride,
  type Report,
  type Rule,
  reportTo,
  within,
} from '../manifest/format.js';
import type { Problem } from '../problems.js';
import { type FlagSubject, type Layer, resolveFlags } from './flags.js';
import type { Restrictions } from './model.js';
import { checkSelector, matches, type Selectable } from './selector.js';

/** What a capability's rules and its own entry say together. */
export interface Settled<Settings = OperationOverride> {
  settings: Settings;
  restrictions: Restrictions;
  /** Each takes a path into `settings`, and points at the layer that has the last word on it. */
  locate?: Locate;
  report: Report;
  /** Whether the capability's own entry sets a key. A rule may not suit all that it matches. */
  isOwn(key: string): boolean;
}

/** These add up, so that naming one more field or parameter never drops those named before. */
const CUMULATIVE = new Set(['fixed', 'aliases', 'keywords', 'arguments', 'withhold', 'reveal']);

function addUp(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...new Set([...earlier, ...later])];
  return isRecord(earlier) && isRecord(later) ? { ...earlier, ...later } : later;
}

function merge<Settings extends OperationOverride>(
  subject: FlagSubject,
  rules: Layer[],
  own: Layer<Settings> | undefined,
  problems: Problem[],
): Settled<Settings> {
  const layers: Layer[] = own ? [...rules, own] : rules;
  const settings: Record<string, unknown> = {};
  for (const layer of layers)
    for (const [key, value] of Object.entries(layer.settings))
      settings[key] = CUMULATIVE.has(key) ? addUp(settings[key], value) : value;
  const findLayer = (key: string): Layer | undefined =>
    layers.findLast((layer) => Object.hasOwn(layer.settings, key));
  const last = layers.at(-1)?.locate;
  const locate: Locate | undefined =
    last && ((...path) => (findLayer(`${path[0]}`)?.locate ?? last)(...path));
  const report = reportTo(problems, locate);
  const isOwn = (key: string): boolean => Object.hasOwn(own?.settings ?? {}, key);
  const restrictions = resolveFlags({ ...subject, settings, findLayer, report });
  return { settings: settings as Settings, restrictions, locate, report, isOwn };
}

interface RuleSources<Settings> {
  subject: FlagSubject;
  rules?: Rule[];
  /** Finds a key of the API that holds the rules. */
  locate?: Locate;
  item: Selectable;
  own?: Layer<Settings>;
}

/**
 * Later rules win, and the capability's own entry wins over all. A selector's `mutates` is judged
 * once the other rules have applied, so "every write" leaves out a POST that one of them makes a
 * read, whatever their order.
 */
export function settle<Settings extends OperationOverride>(
  { subject, rules = [], locate, item, own }: RuleSources<Settings>,
  problems: Problem[],
): Settled<Settings> {
  const fitting = rules.flatMap(({ match, ...settings }, index) =>
    matches(match, item)
      ? { settings, match, locate: locate && within(locate, 'rules', index) }
      : [],
  );
  const unconditional = fitting.filter(({ match }) => match.mutates === undefined);
  const isWrite =
    unconditional.length < fitting.length &&
    merge(subject, unconditional, own, []).restrictions.mutates;
  const applying = fitting.filter(({ match }) => (match.mutates ?? isWrite) === isWrite);
  return merge(subject, applying, own, problems);
}

/** `items` is all that the rules could apply to, excluded operations included. */
export const checkRules = (rules: Rule[], items: Selectable[], locate: Locate): Problem[] =>
  rules.flatMap(({ match }, index) =>
    checkSelector(match, items, within(locate, 'rules', index, 'match')),
  );
