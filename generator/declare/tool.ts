// From the model to what an MCP client lists.

import {
  carriesBookmark,
  RESUME_SCHEMA,
  resumeArgumentOf,
} from '../../plugins/paging/resume-argument.js';
import type { JsonSchema, Tool } from '../../runtime/core/declarations.js';
import { capabilityIdToMcpTool } from '../../runtime/core/names.js';
import { listedSchema } from '../../runtime/core/schema/listed.js';
import { withoutHalfPair } from '../../runtime/core/text.js';
import type { AppModel, CapabilityModel } from '../model/model.js';

/** Some clients cut a description here, without a word. */
const MAX_DESCRIPTION_LENGTH = 2048;

function describe({ title, description, deprecated }: CapabilityModel): string {
  const text = `${deprecated ? 'Deprecated. ' : ''}${description.trim() || title}`;
  if (text.length <= MAX_DESCRIPTION_LENGTH) return text;
  return `${withoutHalfPair(text.slice(0, MAX_DESCRIPTION_LENGTH - 1))}…`;
}

/** A paged list also takes the bookmark with which a result that was cut goes on. */
function inputSchemaOf(capability: CapabilityModel, model: AppModel): JsonSchema {
  const { input, paging } = capability.signature();
  const schema = listedSchema(input, model.inputDefinitions);
  if (!paging || capability.mutates || carriesBookmark(paging, input)) return schema;
  return {
    ...schema,
    properties: { ...schema.properties, [resumeArgumentOf(input)]: RESUME_SCHEMA },
  };
}

export function declareTool(capability: CapabilityModel, model: AppModel): Tool {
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
    inputSchema: inputSchemaOf(capability, model),
  };
}
