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
import { type FlagSubject, resolveFlags } from './flags.js';
import type { Restrictions } from './model.js';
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
  /** Whether that is the capability's own entry. A rule may not suit all that it matches. */
  isOwn(key: string): boolean;
}

export interface Settled<Settings = OperationOverride> extends LayeredSettings<Settings> {
  restrictions: Restrictions;
  /** Takes a path into `settings`. */
  report: Report;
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
    isOwn: (key) => Object.hasOwn(own?.settings ?? {}, key),
  };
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
    resolveFlags({ ...subject, ...merge(unconditional, own) }, () => {}).mutates;
  const applying = fitting.filter(({ match }) => (match.mutates ?? isWrite) === isWrite);
  const layered = merge(applying, own);
  const report = reportTo(problems, layered.locate);
  return { report, restrictions: resolveFlags({ ...subject, ...layered }, report), ...layered };
}

/** `items` is all that the rules could apply to, excluded operations included. */
export const checkRules = (rules: Rule[], items: Selectable[], locate: Locate): Problem[] =>
  rules.flatMap(({ match }, index) =>
    checkSelector(match, items, within(locate, 'rules', index, 'match')),
  );
