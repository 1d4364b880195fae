// A capability's id, and the public names that derive from it.

const READS = ['list', 'get', 'search', 'count', 'describe', 'inspect', 'read'] as const;
const WRITES = [
  'create',
  'update',
  'replace',
  'rename',
  'delete',
  'enable',
  'disable',
  'execute',
] as const;

export const CAPABILITY_ACTIONS = [...READS, ...WRITES] as const;
export const READ_ACTIONS: readonly string[] = READS;
export const WRITE_ACTIONS: readonly string[] = WRITES;

/** A built app's own commands, which no domain may be named after. */
export const RESERVED_DOMAINS: readonly string[] = ['mcp', 'doctor', 'completion', 'help'];

export const MAX_TOOL_NAME_LENGTH = 64;

const TOKEN = '[a-z][a-z0-9]*(?:_[a-z0-9]+)*';
const CANONICAL_ID = new RegExp(`^${TOKEN}\\.${TOKEN}\\.(${TOKEN})$`);

/**
 * Whether `id` is `<domain>.<resource>.<action>` in lower snake_case, with a standard or added
 * action.
 */
export function isCanonicalCapabilityId(id: string, addedActions: readonly string[] = []): boolean {
  const action = CANONICAL_ID.exec(id)?.[1];
  return (
    action !== undefined &&
    ((CAPABILITY_ACTIONS as readonly string[]).includes(action) || addedActions.includes(action))
  );
}

export function capabilityIdToMcpTool(id: string): string {
  return id.replaceAll('.', '_');
}

export function capabilityIdToCliCommand(id: string): string {
  return id.replaceAll('.', ' ').replaceAll('_', '-');
}

export function capabilityIdToServiceMethod(id: string): string {
  return id.replace(/[._]([a-z0-9])/g, (_, first: string) => first.toUpperCase());
}

export function getDomain(id: string): string {
  return id.split('.', 1)[0] ?? id;
}

/** `userId` becomes `user-id`. */
export function argumentToFlag(argument: string): string {
  return argument
    .replace(/([a-z0-9])([A-Z])/g, '$1-$2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1-$2')
    .replace(/(?<=.)_/g, '-')
    .toLowerCase();
}
