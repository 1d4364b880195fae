// Opens each file that a call gives as `{path}`. Until then, the path is
// all that the audit log, an interceptor or a person who confirms the call sees.

import { chooseType, readStreamedBody } from '../../runtime/client/index.js';
import {
  type AppDeclarations,
  type Capability,
  CapsmithError,
  definitionsFor,
  holdsFile,
  isRecord,
  listBranches,
  ON_ANSWERED,
  OPEN_FILE,
  Position,
  type RoutedCall,
  type SourceFile,
  setOwn,
  toBase64,
} from '../../runtime/core/index.js';

type Values = Record<string, unknown>;
type Steps = (string | number)[];

/** A file that cannot be streamed becomes one string, of a third more than this. */
const MAX_HELD_MEGABYTES = 256;
const FILE_KEY = /^(?:path|base64|filename|contentType)$/;

const findParameter = ({ endpoint }: Capability, argument: unknown) =>
  endpoint?.parameters.find((each) => each.argument === argument);

/** Whether the value at `steps` goes out as the whole body, or as a part of its own. */
function isSentAsBytes(capability: Capability, [argument, ...below]: Steps): boolean {
  const parameter = findParameter(capability, argument);
  const body = capability.endpoint?.body;
  if (parameter?.in !== 'body' || !body) return false;
  const isWhole = parameter.name === '';
  if (body.encoding === 'bytes' && !body.multipartForFiles) return isWhole && below.length === 0;
  if (body.encoding !== 'multipart' && !body.multipartForFiles) return false;
  const inField = isWhole && typeof below[0] === 'string' ? below.slice(1) : below;
  return inField.length === 0 || (inField.length === 1 && typeof inField[0] === 'number');
}

/** The type that the file's name suggests, unless the endpoint declares the one that it takes. */
async function guessType(
  capability: Capability,
  [argument]: Steps,
  filename: unknown,
): Promise<string | undefined> {
  const body = capability.endpoint?.body;
  const declared =
    body?.encoding === 'bytes'
      ? body.contentType
      : findParameter(capability, argument)?.contentType;
  if (typeof filename !== 'string' || chooseType(declared, '')) return undefined;
  return (await import('mime')).default.getType(filename) ?? undefined;
}

function refuse(
  steps: Steps,
  why: string,
  code: CapsmithError['code'] = 'invalid_arguments',
): never {
  throw new CapsmithError(code, `${steps.join('.')} ${why}. Nothing was sent.`);
}

async function openFile(
  call: RoutedCall,
  { path, base64, ...given }: Values,
  steps: Steps,
): Promise<Values> {
  const { capability, deadline } = call;
  if (base64) refuse(steps, 'has both path and base64. Give one of them');
  const file = (await OPEN_FILE.get(call)?.(path as string).catch((thrown) => {
    const { code, message } = CapsmithError.from(thrown);
    refuse(steps, `cannot be uploaded: ${message}`, code === 'internal' ? undefined : code);
  })) as SourceFile;
  // A reply may begin, and be read as a stream, while its request is still going out.
  ON_ANSWERED.get(call)?.(() => file.close().catch(() => {}));
  const filename = given.filename || file.name;
  const contentType = given.contentType || (await guessType(capability, steps, filename));
  const described = { ...(filename ? { filename } : {}), ...(contentType ? { contentType } : {}) };
  if (isSentAsBytes(capability, steps))
    return {
      ...described,
      stream: { length: file.length, open: () => deadline.renewedBy(file.open()) },
    };
  if (file.length > MAX_HELD_MEGABYTES * 2 ** 20)
    refuse(steps, `is taken as base64, which allows ${MAX_HELD_MEGABYTES} MiB`, 'too_large');
  return { base64: toBase64(await readStreamedBody(file)), ...described };
}

/** A copy of the call with its files opened. */
export async function openUploads(app: AppDeclarations, call: RoutedCall): Promise<RoutedCall> {
  const { input } = call.capability;
  const definitions = await definitionsFor(app, input);
  async function fill(value: unknown, position: Position, steps: Steps): Promise<unknown> {
    if (position.types.size === 0 || !(isRecord(value) || Array.isArray(value))) return value;
    const branches = listBranches(position.schema, definitions);
    if (
      isRecord(value) &&
      branches.some((branch) => branch['x-file']) &&
      Object.keys(value).every((key) => FILE_KEY.test(key))
    ) {
      const { path, ...rest } = value;
      if (path && typeof path === 'string') return openFile(call, value, steps);
      if (value.base64 !== undefined) return rest;
      if (!branches.some((each) => !each['x-file'] && [each.type].flat().includes('object')))
        refuse(steps, 'needs path or base64');
    }
    const copy = Array.isArray(value) ? [] : {};
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value))
      setOwn(copy, key, await fill(item, position.child(key), [...steps, key]));
    return copy;
  }
  if (!holdsFile(input, definitions)) return call;
  const values = await fill(call.arguments, new Position(input, definitions), []);
  return { ...call, arguments: values as Values };
}
