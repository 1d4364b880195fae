// A redirect or an argument may turn a call into another operation: `POST /items/{id}` with `purge`
// is `POST /items/purge`. It is then held to that operation's rules too.
import {
  type Address,
  buildRequest,
  type Field,
  findAddress,
  LINKED_URL,
  listOverrides,
  type PlannedCall,
  refuse,
} from '../../runtime/client/index.js';
import {
  type Api,
  type Capability,
  CapsmithError,
  type Context,
  chain,
  decide,
  type Interceptor,
  isEqualJson,
  isForAgent,
  isRecord,
  JUDGE,
  jsonResult,
  type Route,
  type RoutedCall,
  requireAnswer,
  type Verdict,
  type WireRequest,
} from '../../runtime/core/index.js';
import { readAddress } from './arguments.js';
import { findRoutes, splitTarget, type Target } from './routes.js';

type Destination = Pick<WireRequest, 'method' | 'origin' | 'target'>;

const METHODS = /^(?:GET|HEAD|POST|PUT|PATCH|DELETE)$/;

/**
 * Decides and counts `call`, and then runs `checks`. A person's yes to the call that was made is no
 * answer for this one, which so has a record of its own.
 */
async function judgeAnew(
  context: Context,
  call: RoutedCall,
  ...checks: Interceptor[]
): Promise<Verdict | undefined> {
  const record: RoutedCall['record'] = { request: call, openedAt: 0 };
  const [judge] = context.provided(JUDGE);
  const steps = [decide(judge), ...(judge ? [judge.count] : []), ...checks];
  await chain(steps, async () => jsonResult(null))({ ...call, record });
  return record.verdict;
}

function isStricter(target: Capability, call: RoutedCall): boolean {
  const own = call.capability;
  const listHidden = ({ withhold = [], credentialFields = [] }: Capability): string[] =>
    isForAgent(call) ? [...withhold, ...credentialFields] : withhold;
  return (
    (target.mutates && !own.mutates) ||
    (target.destructive && !own.destructive) ||
    (target.risk === 'high' && own.risk !== 'high') ||
    listHidden(target).some((field) => !listHidden(own).includes(field)) ||
    (isForAgent(call) && (own.reveal ?? []).some((field) => !target.reveal?.includes(field)))
  );
}

/** The headers and the body stay as they are, under the names that `target` has for them. */
function carryOver({ endpoint }: Capability, fields: Field[]): Record<string, unknown> {
  const inBody = fields.filter((field) => field.in === 'body');
  const body = Object.assign(
    {},
    ...inBody.map(({ name, value }) => (name ? { [name]: value } : isRecord(value) && value)),
  );
  const entries = (endpoint?.parameters ?? []).map(({ argument, in: location, name }) => {
    const same = fields.find((field) => field.in === location && field.name === name);
    if (location === 'body') return [argument, name ? body[name] : (same?.value ?? body)];
    return [argument, /^(?:header|cookie)$/.test(location) ? same?.value : undefined];
  });
  return Object.fromEntries(entries.filter((entry) => !entry.includes(undefined)));
}

/**
 * Whether the caller could run `route` unasked, and would be shown all that `call` shows. It counts
 * towards that operation's limit. `fields` are the call's arguments.
 */
export async function mayRun(
  context: Context,
  call: RoutedCall,
  route: Route,
  address: Target,
  fields: Field[],
): Promise<boolean> {
  const { id } = route;
  if (id === undefined) return false;
  try {
    const capability = await context.catalog.findShown(id, call.surface, call.caller);
    if (isStricter(capability, call)) return false;
    const values = { ...carryOver(capability, fields), ...readAddress(capability, address).values };
    const other = { ...call, id, capability, arguments: values, builtIn: undefined };
    await judgeAnew(context, other, requireAnswer);
    return true;
  } catch {
    return false;
  }
}

/** An API that the app does not use may have no address. */
export function tryAddress(api: Api, env: Context['env'], server?: string): Address | undefined {
  try {
    return findAddress(api, env, server);
  } catch {
    return undefined;
  }
}

/** Whether a call may make this request. Each of the app's APIs on its origin is looked at. */
export async function mayReach(
  context: Context,
  { plan, call, given }: PlannedCall,
  { method, origin, target }: Destination,
): Promise<boolean> {
  for (const [key, api] of Object.entries(context.app.apis)) {
    const own = key === plan.endpoint.api ? plan.endpoint : undefined;
    const address = own ? plan.address : tryAddress(api, context.env);
    if (address?.origin !== origin || (!own && !target.startsWith(`${address.basePath}/`)))
      continue;
    const below = splitTarget(target, address);
    const asked = address.basePath === plan.address.basePath ? plan.endpoint : undefined;
    for (const route of await findRoutes(context, key, method, below, asked))
      if (!(await mayRun(context, call, route, below, given))) return false;
  }
  return true;
}

/** A redirect may lead to the same operation with other values, which a condition may not allow. */
export async function keepsVerdict(
  context: Context,
  { plan: { endpoint, address }, call }: PlannedCall,
  { method, origin, target }: Destination,
): Promise<boolean> {
  if (!context.provided(JUDGE)[0] || origin !== address.origin) return true;
  const below = splitTarget(target, address);
  const routes = await findRoutes(context, endpoint.api, method, below);
  if (!routes.some(({ id }) => id === call.id)) return true;
  const judgeWith = (values: object): Promise<Verdict | undefined> =>
    judgeAnew(context, { ...call, arguments: { ...call.arguments, ...values }, dryRun: true });
  const before = await judgeWith({});
  const after = await judgeWith(readAddress(call.capability, below).values).catch(() => undefined);
  return isEqualJson(before, after) || Boolean(before?.waits && after && !after.waits);
}

/** The error does not say what the request would reach, since that may be hidden. */
export async function guardRequest(
  context: Context,
  planned: PlannedCall,
  request: WireRequest,
): Promise<void> {
  const { plan, call, given } = planned;
  // Routes are matched in UTF-8, whatever the API's charset.
  const { method, origin, target } = plan.transcoder
    ? buildRequest({ ...plan, transcoder: undefined }, [...plan.masked, ...given], call)
    : request;
  // A link to a next page may lead anywhere on the API, as a redirect may.
  if (LINKED_URL.get(call)) {
    if (await mayReach(context, planned, request)) return;
    throw new CapsmithError(
      'forbidden',
      'The link to the next page leads to another operation with stricter rules, so it was not followed.',
    );
  }
  const inPath = given.filter((field) => field.in === 'path');
  if (inPath[0] && !(await mayReach(context, planned, { method, origin, target })))
    refuse(
      { ...inPath[0], source: inPath.map(({ source }) => source).join(' or ') },
      'would make the path address something else. Give another value.',
    );
  for (const field of given)
    for (const other of listOverrides(field)) {
      if (other === method || !METHODS.test(other)) continue;
      if (!(await mayReach(context, planned, { method: other, origin, target })))
        refuse(field, 'would make the call another operation. Leave that out.');
    }
}
