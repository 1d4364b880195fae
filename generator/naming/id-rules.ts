// What any id must satisfy, whoever chose it.
import {
  getDomain,
  isCanonicalCapabilityId,
  MAX_TOOL_NAME_LENGTH,
  RESERVED_DOMAINS,
} from '../../runtime/core/names.js';

export const getAction = (id: string): string => id.slice(id.lastIndexOf('.') + 1);

const isBuiltIn = (id: string): boolean =>
  /^catalog[._](?:capability\.|file\.download$|change\.undo$|script\.(?:read|execute)$)/.test(id);

export function idFault(id: string): string | undefined {
  if (!isCanonicalCapabilityId(id, [getAction(id)]))
    return `"${id}" is not an id. Write <domain>.<resource>.<action> in lower snake_case.`;
  if (id.length > MAX_TOOL_NAME_LENGTH)
    return `"${id}" is longer than ${MAX_TOOL_NAME_LENGTH} characters. Shorten it.`;
  if (RESERVED_DOMAINS.includes(getDomain(id)) || isBuiltIn(id))
    return `"${id}" is reserved for the app's own use. Choose another domain.`;
  return undefined;
}
