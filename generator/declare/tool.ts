// A capability as an MCP client lists it.

import {
  carriesBookmark,
  nameResumeArgument,
  RESUME_SCHEMA,
} from '../../plugins/paging/resume-argument.js';
import type { JsonSchema, Tool } from '../../runtime/core/declarations.js';
import { capabilityIdToMcpTool } from '../../runtime/core/names.js';
import { type Definitions, listTypes, mapChildren } from '../../runtime/core/schema/walk.js';
import { shorten } from '../../runtime/core/text.js';
import { listedSchema } from '../../runtime/mcp/listing/listed.js';
import type { DescribedCapability } from './declaration.js';

/** Some clients cut a description here, without a word. */
const MAX_DESCRIPTION_LENGTH = 2048;

function describe({ title, description, deprecated }: DescribedCapability): string {
  const own = description.trim() || title;
  const text = deprecated && !own.startsWith('Deprecated.') ? `Deprecated. ${own}` : own;
  return text.length > MAX_DESCRIPTION_LENGTH ? shorten(text, MAX_DESCRIPTION_LENGTH - 1) : text;
}

/** Gemini refuses a tool whose enum holds a number, a boolean or empty text, so words say those. */
function describeOddEnums(listed: JsonSchema): JsonSchema {
  const schema = mapChildren(listed, describeOddEnums);
  const { enum: choices, ...rest } = schema;
  if (choices?.length === 0) return { ...rest, description: 'No value is valid.' };
  if (!choices?.some((choice) => choice !== null && (choice === '' || typeof choice !== 'string')))
    return schema;
  const types = [...listTypes(schema, () => undefined)];
  const sentence = `One of: ${choices.map((choice) => JSON.stringify(choice)).join(', ')}.`;
  const description = [rest.description?.trimEnd(), sentence].filter(Boolean).join(' ');
  return { type: types.length === 1 ? types[0] : types, ...rest, description };
}

/** A paged list also takes the bookmark with which a result that was cut goes on. */
function declareInput(capability: DescribedCapability, definitions: Definitions): JsonSchema {
  const { input, paging } = capability;
  const schema = describeOddEnums(listedSchema(input, definitions));
  if (!paging || capability.mutates || carriesBookmark(paging, input)) return schema;
  return {
    ...schema,
    properties: { ...schema.properties, [nameResumeArgument(input)]: RESUME_SCHEMA },
  };
}

export function declareTool(capability: DescribedCapability, definitions: Definitions): Tool {
  const { id, risk, title, mutates, destructive, idempotent } = capability;
  return {
    id,
    risk,
    name: capabilityIdToMcpTool(id),
    title,
    description: describe(capability),
    // SQL or a shell command can destroy anything, though it needs no approval as a delete does.
    annotations: {
      readOnlyHint: !mutates,
      destructiveHint: destructive || (mutates && risk === 'high'),
      idempotentHint: idempotent,
    },
    inputSchema: declareInput(capability, definitions),
  };
}
