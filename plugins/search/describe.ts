// Answers a describe: how to call these capabilities, or what one part of an argument holds.
import {
  type Call,
  type Caller,
  CapsmithError,
  type Context,
  type Definitions,
  definitionsFor,
  didYouMean,
  getDomain,
  isRecord,
  type JsonSchema,
  listBranches,
  type Tool,
} from '../../runtime/core/index.js';
import { applyListing, listedSchema } from '../../runtime/mcp/index.js';
import { dropPrefix } from './notation.js';
import { type Described, printSignatures } from './signature.js';

type Arguments = { id?: string; ids?: string[]; path?: string };

/** The schemas that a dotted path leads to. Lists, maps and unions are passed through. */
function findPart(input: JsonSchema, path: string, definitions: Definitions): JsonSchema {
  let schemas = [input];
  for (const step of path.split(/[./[\]]+/).filter((each) => each && !/^\d+$/.test(each))) {
    const holders = new Set(schemas.flatMap((schema) => listBranches(schema, definitions)));
    for (const { items, additionalProperties } of holders)
      for (const inner of [items, additionalProperties].filter(isRecord))
        for (const branch of listBranches(inner, definitions)) holders.add(branch);
    const properties = [...holders].flatMap((holder) => Object.entries(holder.properties ?? {}));
    const names = properties.map(([name]) => name);
    if (!names.includes(step))
      throw new CapsmithError(
        'invalid_arguments',
        `path: there is no ${JSON.stringify(step)} there.${didYouMean(step, names)}`,
      );
    const named = properties.filter(([name]) => name === step);
    schemas = [...new Set(named.map(([, schema]) => schema))];
  }
  return schemas.length === 1 && schemas[0] ? schemas[0] : { anyOf: schemas };
}

async function expand(context: Context, input: JsonSchema, path: string): Promise<unknown> {
  const definitions = await definitionsFor(context.app, input);
  const properties = { part: findPart(input, path, definitions) };
  const inputSchema = listedSchema({ type: 'object', properties }, definitions);
  return (await applyListing(context, { inputSchema })).inputSchema.properties?.part;
}

async function load(context: Context, id: string, caller: Caller): Promise<Described> {
  const { app, catalog } = context;
  const capability = await catalog.findShown(id, 'mcp', caller);
  const tool = (await catalog.domains.get(getDomain(id))?.tools())?.find((each) => each.id === id);
  const returns = (await app.outlines())[id];
  const deprecated = (await app.searchEntries()).find((each) => each.id === id)?.deprecated;
  return { capability, tool: await applyListing(context, tool as Tool), returns, deprecated };
}

export async function describe(context: Context, call: Call): Promise<object> {
  const { id: only, ids = [], path }: Arguments = call.arguments;
  const wanted = [...new Set([...(only ? [only] : []), ...ids].map(dropPrefix))];
  if (wanted.length === 0 || (path && wanted.length > 1))
    throw new CapsmithError(
      'invalid_arguments',
      'Give ids, or one id and perhaps a path. Search finds the ids.',
    );
  // One wrong id among several costs no second call for the others.
  const [described, errors]: [Described[], string[]] = [[], []];
  for (const id of wanted) {
    try {
      described.push(await load(context, id, call.caller));
    } catch (thrown) {
      if (CapsmithError.from(thrown).code !== 'unknown_capability') throw thrown;
      errors.push(CapsmithError.from(thrown).message);
    }
  }
  if (!described[0]) throw new CapsmithError('unknown_capability', errors.join(' '));
  const { capability, tool, returns } = described[0];
  const { id, input, mutates, risk, destructive, paging } = capability;
  if (path) return { id, path, schema: await expand(context, input, path) };
  const signatures = printSignatures(described);
  if (ids.length > 0) return { signatures, errors: errors.length > 0 ? errors : undefined };
  const head = { id, signature: signatures[0], description: tool.description };
  return { ...head, mutates, risk, destructive, arguments: tool.inputSchema, returns, paging };
}
