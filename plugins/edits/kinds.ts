// What a write's body means: the whole record, or one kind of patch.
import {
  type Capability,
  CapsmithError,
  type Dispatch,
  isRecord,
  type Parameter,
  type Result,
  type RoutedCall,
} from '../../runtime/core/index.js';

/** `fields` sets those that it names at the top level. Many APIs replace each of them whole. */
export type Kind = 'replace' | 'fields' | 'merge' | 'strategic' | 'steps' | 'apply';

type Values = Record<string, unknown>;

const PATCH_TYPES: [RegExp, Kind][] = [
  [/json-patch/, 'steps'],
  [/strategic-merge-patch/, 'strategic'],
  [/merge-patch/, 'merge'],
  [/apply-patch/, 'apply'],
];

const classifyPatch = (type: string): Kind =>
  PATCH_TYPES.find(([pattern]) => pattern.test(type))?.[1] ?? 'fields';

export const findPatchType = ({ patch }: Capability, kind: Kind): string | undefined =>
  patch?.types.find((type) => classifyPatch(type) === kind);

/** Such a patch is given whole, and not as an argument for each field. */
const isOneDocument = (kind: Kind): boolean => kind === 'steps' || kind === 'apply';

export function classifyWrite({ endpoint, edit }: Capability, body: unknown): Kind {
  const { method, path = '', body: declared } = endpoint ?? {};
  if (method === 'PATCH') {
    const kind = classifyPatch(declared?.contentType ?? '');
    // Documents label JSON Patch as plain JSON, and plain JSON as JSON Patch.
    return Array.isArray(body) ? 'steps' : kind === 'steps' ? 'fields' : kind;
  }
  // A POST to one record's address may replace it too.
  const mayReplace = method === 'PUT' || (method === 'POST' && /\}\/?$/.test(path));
  return mayReplace && edit?.replaces !== false ? 'replace' : 'fields';
}

export function isPatchStep(step: unknown): boolean {
  if (!isRecord(step) || typeof step.path !== 'string' || !/^(?:\/|$)/.test(step.path))
    return false;
  if (step.op === 'move' || step.op === 'copy') return typeof step.from === 'string';
  return (
    step.op === 'remove' || (['add', 'replace', 'test'].includes(`${step.op}`) && 'value' in step)
  );
}

/** The capability for the kind of patch that the arguments choose. A list can only be a JSON Patch. */
export function chooseVariant(capability: Capability, values: Values): Capability {
  const { patch, endpoint } = capability;
  if (!patch || !endpoint) return capability;
  const implied = Array.isArray(values[patch.body])
    ? findPatchType(capability, 'steps')
    : undefined;
  const chosen = patch.types.find((each) => each === values[patch.argument]);
  const contentType = chosen ?? implied ?? endpoint.body?.contentType ?? '';
  const kind = classifyPatch(contentType);
  const outside = endpoint.parameters.filter((each) => each.in !== 'body');
  const whole: Parameter = { in: 'body', name: '', argument: patch.body };
  const parameters = isOneDocument(kind) ? [...outside, whole] : endpoint.parameters;
  // JSON is YAML too, so an object can be applied as it is.
  const body = {
    contentType,
    encoding: kind === 'apply' ? 'text' : 'json',
    required: true,
  } as const;
  return { ...capability, endpoint: { ...endpoint, parameters, body } };
}

/**
 * Documents call a merge patch plain JSON, which some servers then refuse. A 415 means that nothing
 * was done, and the body means the same under either name.
 */
export async function sendPatch(call: RoutedCall, next: Dispatch): Promise<Result> {
  const { capability } = call;
  const { endpoint } = capability;
  const isPlain =
    endpoint?.method === 'PATCH' &&
    !capability.patch &&
    endpoint.body?.contentType === 'application/json';
  if (!isPlain) return next(call);
  return next(call).catch((refusal) => {
    if (CapsmithError.from(refusal).apiStatus !== 415) throw refusal;
    const isList = endpoint.parameters.some(
      ({ in: place, name, argument = '' }) =>
        place === 'body' && !name && Array.isArray(call.arguments[argument]),
    );
    const contentType = `application/${isList ? 'json' : 'merge'}-patch+json`;
    const body = { ...endpoint.body, encoding: 'json' as const, contentType };
    return next({ ...call, capability: { ...capability, endpoint: { ...endpoint, body } } });
  });
}

/** Checks a patch as its own kind, and gives the call that sends it as that. */
export function withChosenPatch(call: RoutedCall): RoutedCall {
  const { patch, endpoint } = call.capability;
  if (!patch) return call;
  const capability = chooseVariant(call.capability, call.arguments);
  const type = capability.endpoint?.body?.contentType ?? '';
  const [kind, body] = [classifyPatch(type), call.arguments[patch.body]];
  const refuse = (fault: string): never => {
    throw new CapsmithError('invalid_arguments', `With ${patch.argument} ${type}, ${fault}.`);
  };
  const fields = (endpoint?.parameters ?? []).filter(
    (each) => each.in === 'body' && each.argument !== patch.body,
  );
  const given = fields.find(({ argument = '' }) => call.arguments[argument] !== undefined);
  const isWhole = isOneDocument(kind);
  if (isWhole && given)
    refuse(`give the whole patch as ${patch.body}, and leave out ${given.argument}`);
  if (kind === 'steps' && !(Array.isArray(body) && body.every(isPatchStep)))
    refuse(
      `${patch.body} must be a list of steps such as {"op": "replace", "path": "/a/b", "value": 1}`,
    );
  if (kind === 'apply' && !(isRecord(body) || typeof body === 'string'))
    refuse(`${patch.body} must be an object, or YAML text`);
  if (!isWhole && fields.length > 0 && body !== undefined)
    refuse(`give the fields as arguments, and leave out ${patch.body}`);
  if (!isWhole && fields.length === 0 && !isRecord(body))
    refuse(`${patch.body} must be an object of the fields to change`);
  return { ...call, capability };
}
