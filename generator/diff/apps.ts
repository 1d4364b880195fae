// Changes to an app as a whole: its gate, its APIs and its secrets.

import type { Api, Gate } from '../../runtime/core/declarations.js';
import { type AppModel, listCapabilities } from '../model/model.js';
import { compareCapabilities } from './capabilities.js';
import { breaking, type Change, differ, type Finding, harmless, paired, wider } from './change.js';
import { compareFailureRules } from './failure.js';
import { compareGroups } from './policy.js';
import { onlyLosesScopes } from './scopes.js';

function* compareGates(old?: Gate, now?: Gate): Generator<Finding> {
  if (old && !now) yield wider`The subscription gate is removed.`;
  if (now && !old) yield breaking`A subscription gate is added, which needs ${now.tokenVariable}.`;
  if (!old || !now) return;
  for (const key of ['urlVariable', 'defaultUrl', 'tokenVariable'] as const)
    if (old[key] !== now[key])
      yield wider`The gate's ${key} changes from ${old[key]} to ${now[key]}.`;
  for (const [field, was, is] of paired(old.expect, now.expect)) {
    if (was === undefined)
      yield breaking`The gate now also needs ${field} to be ${JSON.stringify(is)}.`;
    else if (is === undefined) yield wider`The gate no longer checks ${field}.`;
    else if (was !== is)
      yield wider`The gate now accepts ${JSON.stringify(is)} for ${field}, in place of ${JSON.stringify(was)}.`;
  }
  if (old.cacheSeconds !== now.cacheSeconds)
    yield (now.cacheSeconds > old.cacheSeconds
      ? wider
      : harmless)`The gate trusts an answer for ${now.cacheSeconds} seconds, in place of ${old.cacheSeconds}.`;
  if (old.timeoutMs !== now.timeoutMs)
    yield harmless`The gate waits ${now.timeoutMs / 1000} seconds, in place of ${old.timeoutMs / 1000}.`;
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

function* compareApis(key: string, old?: Api, now?: Api): Generator<Finding> {
  if (now && !old) yield wider`The API ${key} is added, at ${now.baseUrl ?? now.baseUrlVariable}.`;
  if (old && !now) yield harmless`The API ${key} is removed.`;
  if (!old || !now) return;
  for (const setting of ['baseUrl', 'baseUrlVariable', 'callerCredentialHeader'] as const)
    if (old[setting] !== now[setting])
      yield wider`The ${setting} of the API ${key} changes from ${old[setting]} to ${now[setting]}.`;
  if (!old.callerCredentialFallback && now.callerCredentialFallback)
    yield wider`A caller who brings no credential for the API ${key} now uses the server's.`;
  if (old.callerCredentialFallback && !now.callerCredentialFallback)
    yield breaking`A caller who brings no credential for the API ${key} is now refused.`;
  if (old.charset !== now.charset)
    yield breaking`The charset of the API ${key} changes from ${old.charset ?? 'UTF-8'} to ${now.charset ?? 'UTF-8'}.`;
  yield* compareFailureRules(old.failure, now.failure, key);
  if (differ(old.servers, now.servers)) {
    const isUsed =
      (!now.baseUrl || now.serverMap) && differ(listUsedServers(old), listUsedServers(now));
    yield (isUsed
      ? wider
      : harmless)`The document's servers for the API ${key} change from ${old.servers?.join(', ')} to ${now.servers?.join(', ')}.`;
  }
  for (const [server, was, is] of paired(old.serverMap, now.serverMap))
    if (was !== is) yield wider`The address for the server ${server} changes from ${was} to ${is}.`;
  for (const [name, was, is] of paired(readHeaders(old), readHeaders(now)))
    if (differ(was, is))
      yield wider`The header ${name} of the API ${key} changes from ${was} to ${is}.`;
  for (const [name, was, is] of paired(old.credentials, now.credentials)) {
    if (!is) yield wider`The credential ${name} of the API ${key} is removed.`;
    else if (differ(was, is))
      yield (was && onlyLosesScopes(was, is)
        ? harmless
        : wider)`The credential ${name} of the API ${key} changes from ${was} to ${is}.`;
  }
  if (differ(old.security, now.security))
    yield wider`The API ${key} is sent the credentials ${now.security}, in place of ${old.security}.`;
}

function* compareSettings(old: AppModel, now: AppModel): Generator<Finding> {
  yield* compareGates(old.gate, now.gate);
  yield* compareGroups(old.policy, now.policy);
  for (const [key, was, is] of paired(old.apis, now.apis)) yield* compareApis(key, was, is);
  // A change to a fixed parameter is told with its capability.
  const parameters = listCapabilities(old).flatMap(
    ({ signature }) => signature.endpoint?.parameters ?? [],
  );
  const fixed = new Set(
    parameters.map(({ fixed }) => fixed && 'variable' in fixed && fixed.variable),
  );
  for (const variable of old.secretVariables)
    if (!now.secretVariables.includes(variable) && !fixed.has(variable))
      yield wider`${variable} is no longer masked as a secret.`;
  for (const variable of now.secretVariables)
    if (!old.secretVariables.includes(variable))
      yield harmless`${variable} is now masked as a secret.`;
  if (old.interceptors !== now.interceptors)
    yield wider`The interceptors change from ${old.interceptors} to ${now.interceptors}.`;
  if (old.version !== now.version)
    yield harmless`The version changes from ${old.version} to ${now.version}.`;
  if (old.description !== now.description) yield harmless`The app's description changes.`;
  for (const { name, description } of now.domains)
    if (old.domains.some((domain) => domain.name === name && domain.description !== description))
      yield harmless`The description of the domain ${name} changes.`;
}

/** An app that exists on one side only is absent on the other. */
export function compareApps(app: string, old?: AppModel, now?: AppModel): Change[] {
  if (!now) return [{ app, ...breaking`The app is removed.` }];
  const findings = old
    ? [...compareSettings(old, now)]
    : [
        wider`The app is added.`,
        ...Object.entries(now.apis).flatMap(([key, api]) => [...compareApis(key, undefined, api)]),
      ];
  return [
    ...findings.map((each) => ({ app, ...each })),
    ...compareCapabilities(old ?? { ...now, domains: [] }, now),
  ];
}
