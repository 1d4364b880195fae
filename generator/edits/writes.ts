// Gives each write what the runtime needs to check it against the record that it touches.
import type { Capability, JsonSchema } from '../../runtime/core/declarations.js';
import {
  type Definitions,
  listChildren,
  listProperties,
  referencedName,
} from '../../runtime/core/schema/walk.js';
import type { CapabilityModel, Signature } from '../model/model.js';
import { pathPattern } from '../naming/route.js';
import { addArgument } from './arguments.js';
import { withIdempotencyKey } from './idempotency.js';
import { withPatchMeaning } from './patches.js';

const MERGE_KEY = 'x-kubernetes-patch-merge-key';
const ALLOW_ERASE: JsonSchema = {
  type: 'array',
  items: { type: 'string' },
  description: 'Only after a would_erase error: the paths that you mean to remove.',
};

const toAddress = ({ http }: CapabilityModel): string =>
  `${http?.api} ${pathPattern(http?.path ?? '')}`;

/**
 * The lists that a strategic merge joins by a key. Where lists of one name differ in that, each is
 * named with its parent, and any that still differ are left out.
 */
function findMergedLists(record: JsonSchema, definitions: Definitions): Record<string, string> {
  const keys = new Map<string, Set<unknown>>();
  const seen = new Set<string>();
  const visit = (schema: JsonSchema, parent: string): void => {
    const { $ref, properties = {}, ...others } = schema;
    if ($ref && !seen.has(`${parent} ${$ref}`)) {
      seen.add(`${parent} ${$ref}`);
      visit(definitions(referencedName($ref)) ?? {}, parent);
    }
    for (const child of listChildren(others)) visit(child, parent);
    for (const [name, property] of Object.entries(properties)) {
      for (const each of property.items ? [name, `${parent}.${name}`] : [])
        keys.set(each, (keys.get(each) ?? new Set()).add(property[MERGE_KEY]));
      visit(property, name);
    }
  };
  visit(record, '');
  const agreed = [...keys].flatMap(([name, [key, ...others]]) => {
    const isNeeded = keys.get(name.replace(/^[^.]*\./, ''))?.size !== 1 || !name.includes('.');
    return key && others.length === 0 && isNeeded ? [[name, key]] : [];
  });
  return Object.fromEntries(agreed.sort());
}

/** The GET of the nearest record above an address, such as the issue above its comments. */
function findReaderAbove(
  address: string,
  readers: Map<string, CapabilityModel>,
): CapabilityModel | undefined {
  const steps = address.split('/');
  const above = steps.map((_, index) => steps.slice(0, steps.length - index).join('/')).slice(1);
  return readers.get(above.find((each) => each.endsWith('}') && readers.has(each)) ?? '');
}

/** Where a body takes further keys, those that only the reply or its envelope names are the server's. */
function listReplyFields(
  { endpoint }: Signature,
  reply: JsonSchema,
  outputs: Definitions,
): string[] | undefined {
  const own = endpoint?.parameters.flatMap((each) => (each.in === 'body' ? each.name : [])) ?? [];
  if (own.length < 2 || !own.includes('')) return undefined;
  const records = [reply, ...listProperties(reply, outputs).values()]
    .map((schema) => [...listProperties(schema, outputs).keys()])
    .filter((names) => names.some((name) => own.includes(name)));
  return [...new Set(records.flat())].filter((name) => !own.includes(name));
}

function withEdit(
  signature: Signature,
  write: CapabilityModel,
  reader: CapabilityModel,
  outputs: Definitions,
): Signature {
  const { endpoint, patch } = signature;
  if (!['json', 'form', 'multipart'].includes(endpoint?.body?.encoding ?? '')) return signature;
  const { input, name: allowErase } = addArgument(signature.input, 'allowErase', ALLOW_ERASE);
  const isStrategic = [endpoint?.body?.contentType, ...(patch?.types ?? [])]
    .join()
    .includes('strategic-merge');
  const edit: Capability['edit'] = {
    allowErase,
    replaces: write.replaces,
    replyFields: listReplyFields(signature, reader.signature.output ?? {}, outputs),
    mergedLists: isStrategic ? findMergedLists(reader.signature.output ?? {}, outputs) : undefined,
  };
  return { ...signature, input, edit };
}

export function withWriteFacts(
  capabilities: CapabilityModel[],
  outputs: Definitions,
): CapabilityModel[] {
  const gets = capabilities.filter(({ http }) => http?.method === 'GET');
  const readers = new Map(gets.map((each) => [toAddress(each), each]));
  const declared = new Set(capabilities.map((each) => `${each.http?.method} ${toAddress(each)}`));
  /** Where a record has a PATCH for some fields and no PUT, its POST gives all of them. */
  const replacesByPost = (address: string): boolean =>
    address.endsWith('}') && declared.has(`PATCH ${address}`) && !declared.has(`PUT ${address}`);
  return capabilities.map((write) => {
    if (!write.mutates || !write.http) return write;
    const own = readers.get(toAddress(write));
    const { method } = write.http;
    const isEdit =
      own !== undefined &&
      (['PUT', 'PATCH'].includes(method) ||
        (method === 'POST' && replacesByPost(toAddress(write))));
    // A GET of a collection says nothing of the record that a POST adds to it.
    const isOwn = isEdit || (own !== undefined && toAddress(write).endsWith('}'));
    const reader = isOwn ? own : findReaderAbove(toAddress(write), readers);
    const plain = withIdempotencyKey(write.signature);
    const meant = write.origin === 'document' ? withPatchMeaning(plain) : plain;
    const signature = isEdit ? withEdit(meant, write, own, outputs) : meant;
    // The policy may let a high-risk read run, and an edit finds that out at run time.
    const mayRun = reader?.exposed && !reader.mutates && (isEdit || reader.risk !== 'high');
    const reading = mayRun && { reader: reader?.id, isReadAbove: !isOwn || undefined };
    return { ...write, ...reading, isEdit, signature };
  });
}
