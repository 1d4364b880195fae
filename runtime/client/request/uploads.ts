// The router step that opens each file that a call gives as `{path}`. Until this step, the path is
// all that the audit log, an interceptor or a person who confirms the call sees.

import type { AppDeclarations } from '../../core/app.js';
import { toBase64 } from '../../core/bytes.js';
import type { Interceptor, RoutedCall } from '../../core/call.js';
import type { Capability } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import type { SourceFile } from '../../core/files.js';
import { isRecord, setOwn } from '../../core/json.js';
import { definitionsFor } from '../../core/router/validate.js';
import { Position } from '../../core/schema/position.js';
import { branchesOf, type Definitions, holdsFile } from '../../core/schema/walk.js';
import { concreteType } from '../media-type.js';
import { bytesOfBody } from './streamed.js';

type Values = Record<string, unknown>;
type Steps = (string | number)[];
type Input = { root: Position; definitions: Definitions };

/** A file that cannot be streamed becomes one string, of a third more than this. */
const MAX_HELD_MEGABYTES = 256;
const FILE_KEY = /^(?:path|base64|filename|contentType)$/;

const parameterOf = ({ endpoint }: Capability, argument: unknown) =>
  endpoint?.parameters.find((each) => each.argument === argument);

/** Whether the value at `steps` goes out as the whole body, or as a part of its own. */
function isSentAsBytes(capability: Capability, [argument, ...below]: Steps): boolean {
  const parameter = parameterOf(capability, argument);
  const body = capability.endpoint?.body;
  if (parameter?.in !== 'body' || !body) return false;
  const isWhole = parameter.name === '';
  if (body.encoding === 'bytes' && !body.multipartForFiles) return isWhole && below.length === 0;
  if (body.encoding !== 'multipart' && !body.multipartForFiles) return false;
  const inField = isWhole && typeof below[0] === 'string' ? below.slice(1) : below;
  return inField.length === 0 || (inField.length === 1 && typeof inField[0] === 'number');
}

/** The type that the file's name suggests, unless the endpoint declares the one that it takes. */
async function typeByName(
  capability: Capability,
  [argument]: Steps,
  filename: unknown,
): Promise<string | undefined> {
  const body = capability.endpoint?.body;
  const declared =
    body?.encoding === 'bytes' ? body.contentType : parameterOf(capability, argument)?.contentType;
  if (typeof filename !== 'string' || concreteType(declared, '')) return undefined;
  return (await import('mime')).default.getType(filename) ?? undefined;
}

function refuse(
  steps: Steps,
  why: string,
  code: CapsmithError['code'] = 'invalid_arguments',
): never {
  throw new CapsmithError(code, `${steps.join('.')} ${why}. Nothing was sent.`);
}

class Uploads {
  readonly #call: RoutedCall;
  readonly #definitions: Definitions;
  readonly #opened: SourceFile[] = [];

  constructor(call: RoutedCall, definitions: Definitions) {
    this.#call = call;
    this.#definitions = definitions;
  }

  /** A copy of `value` with its files opened. */
  async fill(value: unknown, position: Position, steps: Steps): Promise<unknown> {
    if (position.types.size === 0 || !(isRecord(value) || Array.isArray(value))) return value;
    const branches = branchesOf(position.schema, this.#definitions);
    const isFile =
      isRecord(value) &&
      branches.some((branch) => branch['x-file']) &&
      Object.keys(value).every((key) => FILE_KEY.test(key));
    if (isFile && value.path && typeof value.path === 'string') return this.#open(value, steps);
    if (isFile && value.base64 !== undefined) return withoutPath(value);
    const takesOthers = branches.some(
      (each) => !each['x-file'] && [each.type].flat().includes('object'),
    );
    if (isFile && !takesOthers) refuse(steps, 'needs path or base64');
    const copy = Array.isArray(value) ? [] : {};
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value))
      setOwn(copy, key, await this.fill(item, position.child(key), [...steps, key]));
    return copy;
  }

  close(): void {
    for (const file of this.#opened) file.close().catch(() => {});
  }

  async #open({ path, base64, ...given }: Values, steps: Steps): Promise<Values> {
    const { capability, deadline, openFile } = this.#call;
    if (base64) refuse(steps, 'has both path and base64. Give one of them');
    const file = (await openFile?.(path as string).catch((thrown) => {
      const { code, message } = CapsmithError.from(thrown);
      refuse(steps, `cannot be uploaded: ${message}`, code === 'internal' ? undefined : code);
    })) as SourceFile;
    this.#opened.push(file);
    const filename = given.filename || file.name;
    const contentType = given.contentType || (await typeByName(capability, steps, filename));
    const described = {
      ...(filename ? { filename } : {}),
      ...(contentType ? { contentType } : {}),
    };
    if (isSentAsBytes(capability, steps)) {
      const stream = { length: file.length, open: () => deadline.renewedBy(file.open()) };
      return { ...described, stream };
    }
    if (file.length > MAX_HELD_MEGABYTES * 2 ** 20)
      refuse(steps, `is taken as base64, which allows ${MAX_HELD_MEGABYTES} MiB`, 'too_large');
    return { base64: toBase64(await bytesOfBody(file)), ...described };
  }
}

const withoutPath = ({ path, ...rest }: Values): Values => rest;

/** Nothing for a capability that takes no file. */
async function inputOf(app: AppDeclarations, { input }: Capability): Promise<Input | undefined> {
  const definitions = await definitionsFor(app, input);
  if (!holdsFile(input, definitions)) return undefined;
  return { root: new Position(input, definitions), definitions };
}

export function openUploads(app: AppDeclarations): Interceptor {
  const inputs = new WeakMap<Capability, Input | undefined>();
  return (next) => async (call) => {
    const { capability } = call;
    if (!inputs.has(capability)) inputs.set(capability, await inputOf(app, capability));
    const input = inputs.get(capability);
    if (!input) return next(call);
    const uploads = new Uploads(call, input.definitions);
    // A reply may begin, and be read as a stream, while its request is still going out.
    call.onceAnswered?.(() => uploads.close());
    return next({
      ...call,
      arguments: (await uploads.fill(call.arguments, input.root, [])) as Values,
    });
  };
}
