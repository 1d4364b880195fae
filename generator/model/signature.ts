// What a capability takes and gives. Imported and hand-written ones both come here as the shape of
// a request, and take the manifest's settings in the same way.
import { argumentToFlag } from '../../runtime/core/names.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import { listPlaceholders } from '../naming/route.js';
import type { OperationShape } from '../openapi/document.js';
import { type BindOptions, bindArguments } from './arguments.js';
import type { Route, Signature } from './model.js';
import { withReply } from './reply.js';
import type { Settled } from './rules.js';

export interface Request extends Pick<BindOptions, 'names' | 'fixed'> {
  shape: Pick<OperationShape, 'inputs'> & Partial<OperationShape>;
  /** Whether `output` is the manifest's own, and so describes the data as read. */
  isOutputWritten?: boolean;
}

/** `positional`, `aliases` and `paging` must name arguments that the capability has. */
function checkArgumentSettings(id: string, names: string[], { settings, report }: Settled): void {
  const requireArgument = (name: string, ...path: (string | number)[]): void => {
    if (names.includes(name)) return;
    const advice =
      didYouMean(name, names) || ` It takes${names[0] ? `: ${names.join(', ')}` : ' none'}.`;
    report(path, `"${path[0]}" names "${name}", which is not an argument of ${id}.${advice}`);
  };
  for (const [index, name] of (settings.positional ?? []).entries())
    requireArgument(name, 'positional', index);
  if (settings.paging && 'argument' in settings.paging)
    requireArgument(settings.paging.argument.replace(/\..*/, ''), 'paging', 'argument');
  const owners = new Map(names.map((name) => [argumentToFlag(name), name]));
  for (const [name, alias] of Object.entries(settings.aliases ?? {})) {
    requireArgument(name, 'aliases', name);
    const clash = `--${alias} is already the flag of "${owners.get(alias)}" in ${id}. Choose another alias.`;
    if (owners.has(alias)) report(['aliases', name], clash);
    else owners.set(alias, name);
  }
}

function checkMultiSegment(path: string, { settings, report }: Settled): void {
  const known = listPlaceholders(path);
  for (const name of settings.multiSegment ?? []) {
    if (known.includes(name)) continue;
    const advice = didYouMean(name, known) || ' Remove it here.';
    report(['multiSegment'], `The path has no {${name}}.${advice}`);
  }
}

/** `http` is absent for a handler. */
export function declareSignature(
  id: string,
  http: Route | undefined,
  { shape, names, fixed, isOutputWritten }: Request,
  settled: Settled,
): Signature {
  const { settings } = settled;
  const { inputs, body, accept, server, security } = shape;
  const { path = '', segments } = http?.template() ?? {};
  const bound = bindArguments(inputs, { bodyRequired: body?.required, names, fixed, segments });
  const { input, parameters, sharedParameters } = bound;
  checkArgumentSettings(id, Object.keys(input.properties ?? {}), settled);
  if (settled.isOwn('multiSegment')) checkMultiSegment(path, settled);
  const request = { path, server, parameters, body, accept, security };
  const signature: Signature = {
    input,
    output: shape.output,
    item: shape.item,
    endpoint: http && { api: http.api, method: http.method, ...request },
    failure: settings.failure,
    paging: settings.paging || undefined,
    positional: settings.positional ?? bound.positional,
    aliases: settings.aliases ?? {},
    sharedParameters,
  };
  return withReply(signature, settings.reply, shape.responseHeaders, isOutputWritten);
}
