// Changes to an app as a whole: its gate, its APIs and its secrets.

import type { Api, Credential, Gate } from '../../runtime/core/declarations.js';
import { type AppModel, listCapabilities } from '../model/model.js';
import { compareCapabilities } from './capabilities.js';
import {
  breaking,
  type Change,
  differ,
  type Finding,
  harmless,
  listChanged,
  paired,
  wider,
  without,
} from './change.js';
import { compareFailureRules } from './failure.js';
import { compareGroups } from './policy.js';

function* compareGates(old?: Gate, now?: Gate): Generator<Finding> {
  if (old && !now) yield wider`The subscription gate is removed.`;
  if (now && !old) yield breaking`A subscription gate is added, which needs ${now.tokenVariable}.`;
  if (!old || !now) return;
  const cacheSeconds = now.cacheSeconds > old.cacheSeconds ? wider : harmless;
  const kinds = { cacheSeconds, timeoutMs: harmless, expect: null };
  for (const { key, was, is, severity } of listChanged(old, now, kinds))
    yield severity`The gate's ${key} changes from ${was} to ${is}.`;
  for (const { key, was, is } of listChanged(old.expect, now.expect)) {
    const [wanted, wants] = [JSON.stringify(was), JSON.stringify(is)];
    if (was === undefined) yield breaking`The gate now also needs ${key} to be ${wants}.`;
    else if (is === undefined) yield wider`The gate no longer checks ${key}.`;
    else yield wider`The gate now accepts ${wants} for ${key}, in place of ${wanted}.`;
  }
}

/** Header names have no case. */
const readHeaders = ({ headers = {} }: Api): Api['headers'] =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/** The client takes the first server that is a whole address, and maps the first of all. */
const listUsedServers = ({ servers = [] }: Api): string[] => [
  ...new Set([
    ...servers.slice(0, 1),
    ...servers.filter((each) => /^https?:[^{]*$/i.test(each)).slice(0, 1),
  ]),
];

/** Hiding an operation drops its OAuth2 scopes, which widens nothing. */
function onlyLosesScopes(old?: Credential, now?: Credential): boolean {
  if (old?.type !== 'oauth2' || now?.type !== 'oauth2') return false;
  return (
    listChanged(old, now, { scopes: null, readScopes: null }).length === 0 &&
    without(now.scopes, old.scopes).length === 0 &&
    without(now.readScopes ?? now.scopes, old.readScopes ?? old.scopes).length === 0
  );
}

function* compareApis(api: string, old?: Api, now?: Api): Generator<Finding> {
  if (now && !old) yield wider`The API ${api} is added, at ${now.baseUrl ?? now.baseUrlVariable}.`;
  if (old && !now) yield harmless`The API ${api} is removed.`;
  if (!old || !now) return;
  const usesServers = !now.baseUrl || now.serverMap;
  for (const { key, was, is, severity } of listChanged(old, now, {
    servers: usesServers && differ(listUsedServers(old), listUsedServers(now)) ? wider : harmless,
    callerCredentialFallback: now.callerCredentialFallback ? wider : breaking,
    charset: breaking,
    timeoutMs: harmless,
    failure: null,
    headers: null,
    credentials: null,
  }))
    yield severity`The ${key} setting of the API ${api} changes from ${was} to ${is}.`;
  yield* compareFailureRules(old.failure, now.failure, api);
  for (const { key, was, is } of listChanged(readHeaders(old), readHeaders(now)))
    yield wider`The header ${key} of the API ${api} changes from ${was} to ${is}.`;
  for (const { key, was, is } of listChanged(old.credentials, now.credentials)) {
    const severity = onlyLosesScopes(old.credentials[key], now.credentials[key]) ? harmless : wider;
    yield is
      ? severity`The credential ${key} of the API ${api} changes from ${was} to ${is}.`
      : wider`The credential ${key} of the API ${api} is removed.`;
  }
}

function* compareSettings(old: AppModel, now: AppModel): Generator<Finding> {
  yield* compareGates(old.gate, now.gate);
  yield* compareGroups(old.policy, now.policy);
  for (const [key, was, is] of paired(old.apis, now.apis)) yield* compareApis(key, was, is);
  // A change to a fixed parameter is told with its capability.
  const fixed = listCapabilities(old)
    .flatMap(({ signature }) => signature.endpoint?.parameters ?? [])
    .flatMap(({ fixed }) => (fixed && 'variable' in fixed ? fixed.variable : []));
  for (const variable of without(old.secretVariables, [...now.secretVariables, ...fixed]))
    yield wider`${variable} is no longer masked as a secret.`;
  for (const variable of without(now.secretVariables, old.secretVariables))
    yield harmless`${variable} is now masked as a secret.`;
  if (old.interceptors !== now.interceptors)
    yield wider`The interceptors change from ${old.interceptors} to ${now.interceptors}.`;
  if (old.version !== now.version)
    yield harmless`The version changes from ${old.version} to ${now.version}.`;
  if (old.description !== now.description || old.instructions !== now.instructions)
    yield harmless`The app's description or instructions change.`;
  for (const { name, description } of now.domains)
    if (old.domains.some((domain) => domain.name === name && domain.description !== description))
      yield harmless`The description of the domain ${name} changes.`;
}

/** An app that exists on one side only is absent on the other. */
export function compareApps(app: string, old?: AppModel, now?: AppModel): Change[] {
  if (!now) return [{ app, ...breaking`The app is removed.` }];
  const findings = old
    ? compareSettings(old, now)
    : [wider`The app is added.`, ...compareSettings({ ...now, apis: {} }, now)];
  return [
    ...Array.from(findings, (each) => ({ app, ...each })),
    ...compareCapabilities(old ?? { ...now, domains: [] }, now),
  ];
}
