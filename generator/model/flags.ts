// The one place where a capability's action, method and manifest entry become its flags and its exposure.
import type { Flags } from '../../runtime/core/declarations.js';
import { READ_ACTIONS } from '../../runtime/core/names.js';
import type { CapabilitySettings } from '../manifest/format.js';
import { actionOf } from '../naming/id-rules.js';
import { isReadMethod } from '../naming/methods.js';
import type { Problem } from '../problems.js';
import { type CapabilityModel, SURFACES } from './model.js';
import type { LayeredSettings } from './rules.js';

const WRITE_ACTIONS: readonly string[] = [
  'create',
  'update',
  'replace',
  'rename',
  'delete',
  'enable',
  'disable',
  'execute',
];

const FLAGS = [
  { key: 'mutates', strict: true, meaning: 'changes data' },
  { key: 'destructive', strict: true, meaning: 'is destructive' },
  { key: 'risk', strict: 'high', meaning: 'is high risk' },
] as const;

type Strictness = Partial<Pick<Flags, 'mutates' | 'destructive' | 'risk'>>;

export interface FlagSources extends LayeredSettings<CapabilitySettings> {
  id: string;
  /** In upper case; absent for a handler. */
  method?: string;
  /** What an imported operation's own words suggest. It only raises flags, and lowering one again needs a reason. */
  suggested?: Strictness;
  /** The reason that approves whatever the settings do not. */
  approveAll?: string;
}

export type ResolvedFlags = Flags &
  Pick<CapabilityModel, 'exposed' | 'exposureReason' | 'surfaces' | 'timeoutMs'>;

function impliedByAction(action: string): Strictness {
  return {
    mutates: WRITE_ACTIONS.includes(action),
    destructive: action === 'delete',
    risk: action === 'execute' ? 'high' : 'normal',
  };
}

function exposureOf(
  destructive: boolean,
  { settings, approveAll }: FlagSources,
): Pick<ResolvedFlags, 'exposed' | 'exposureReason'> {
  if (settings.exposed === false)
    return { exposed: false, exposureReason: 'The manifest hides it.' };
  const approval = settings.approved ?? (destructive ? approveAll : undefined);
  if (approval) return { exposed: true, exposureReason: approval };
  return destructive
    ? { exposed: false, exposureReason: 'Destructive, and not approved in the manifest.' }
    : { exposed: true };
}

/** A flag that may not be as lax as the settings say is reported, and stays strict. */
export function resolveFlags(sources: FlagSources): { flags: ResolvedFlags; problems: Problem[] } {
  const { id, method, suggested = {}, settings, locate, layerOf } = sources;
  const action = actionOf(id);
  const problems: Problem[] = [];
  const report = (key: string, message: string): void => {
    problems.push({ place: locate?.(key), message: `${id} ${message}` });
  };
  const byAction = impliedByAction(action);
  const byMethod: Strictness = {
    mutates: method !== undefined && !isReadMethod(method),
    destructive: method === 'DELETE',
  };

  const [writes, destructive, high] = FLAGS.map(({ key, strict, meaning }) => {
    const stated = settings[key];
    const cause =
      byMethod[key] === strict
        ? `the ${method} method`
        : suggested[key] === strict
          ? 'its name in the document'
          : undefined;
    if (stated === undefined) return byAction[key] === strict || cause !== undefined;
    if (stated === strict) return true;
    if (byAction[key] === strict) {
      report(
        key,
        `says "${key}: ${stated}", but every "${action}" action ${meaning}. Remove the line, or give it another action.`,
      );
      return true;
    }
    // A reason speaks only for the flags that stand beside it.
    if (!cause || layerOf(key)?.settings.reason) return false;
    report(
      key,
      `says "${key}: ${stated}", but ${cause} implies that it ${meaning}. Add "reason:" and say why this one differs.`,
    );
    return true;
  }) as [boolean, boolean, boolean];

  if (destructive && !writes && settings.mutates === false) {
    report('mutates', 'is destructive, so it changes data. Remove "mutates: false".');
  }
  // A rule may show a whole group again, and the destructive ones in it then stay hidden.
  const isShown = settings.exposed && !layerOf('exposed')?.isRule;
  if (destructive && isShown && !settings.approved && !sources.approveAll) {
    report(
      'exposed',
      'is destructive, so "exposed: true" cannot show it. Replace the line with "approved:" and the reason.',
    );
  }
  // Nothing says what a handler with an added action does, so it is taken to write until its entry says otherwise.
  const unknown =
    method === undefined && settings.mutates === undefined && !READ_ACTIONS.includes(action);
  const mutates = writes || destructive || unknown;
  const flags: ResolvedFlags = {
    mutates,
    risk: high ? 'high' : 'normal',
    destructive,
    idempotent: settings.idempotent ?? !mutates,
    ...exposureOf(destructive, sources),
    surfaces: SURFACES.filter((surface) => settings.surfaces?.includes(surface) ?? true),
    ...(settings.timeoutSeconds !== undefined && {
      timeoutMs: Math.ceil(settings.timeoutSeconds * 1000),
    }),
  };
  return { flags, problems };
}
