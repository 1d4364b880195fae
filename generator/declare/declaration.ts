// A capability as generated code spells it, which names each argument once.
import type {
  Capability,
  Endpoint,
  Flags,
  JsonSchema,
  Parameter,
} from '../../runtime/core/declarations.js';

/** A capability with the words from which its tool, its command and its search entry are made. */
export interface DescribedCapability extends Capability {
  title: string;
  description: string;
  deprecated?: boolean;
  /** Further words for search. */
  keywords?: string[];
}

/** `in` says where the request carries it. Without `name`, it is sent under the argument's own. */
export interface ArgumentDeclaration extends Partial<Omit<Parameter, 'argument'>> {
  schema: JsonSchema;
}

export interface CapabilityDeclaration
  extends Omit<DescribedCapability, 'id' | 'description' | 'endpoint' | keyof Flags> {
  /** The rest of a description whose first paragraph is the title. */
  details?: string;
  /** Any other description. Without either, it is the title. */
  description?: string;
  flags: Flags;
  /** Its `parameters` are sent after those of `arguments`. */
  endpoint?: Omit<Endpoint, 'parameters' | 'body'> & { parameters?: Parameter[] };
  body?: Endpoint['body'];
  /** The schema of the arguments as a whole, without its `properties`. */
  input: JsonSchema;
  arguments: Record<string, ArgumentDeclaration>;
}

function compactDescription(
  title: string,
  description: string,
): Pick<CapabilityDeclaration, 'details' | 'description'> {
  const heading = `${title}\n\n`;
  if (description.startsWith(heading)) return { details: description.slice(heading.length) };
  return description === title ? {} : { description };
}

export function compactCapability(capability: DescribedCapability): CapabilityDeclaration {
  const { id, title, description, mutates, risk, destructive, idempotent, ...others } = capability;
  const { endpoint, input, ...settings } = others;
  const { type, properties = {}, ...root } = input;
  const { parameters = [], body, ...address } = endpoint ?? {};
  // The order of parameters shows on the wire, so one that is out of step stays in the list.
  const unplaced = [...parameters];
  const declared = Object.entries(properties).map(([argument, schema]) => {
    if (unplaced[0]?.argument !== argument) return [argument, { schema }];
    const { argument: _, ...wire } = unplaced.shift() as Parameter;
    return [argument, { ...wire, name: wire.name === argument ? undefined : wire.name, schema }];
  });
  return {
    title,
    ...compactDescription(title, description),
    flags: { mutates, risk, destructive, idempotent },
    ...settings,
    endpoint: endpoint && {
      ...(address as Endpoint),
      parameters: unplaced.length > 0 ? unplaced : undefined,
    },
    body,
    input: root,
    arguments: Object.fromEntries(declared),
  };
}

export function expandCapability(
  id: string,
  {
    details,
    flags,
    endpoint,
    body,
    input,
    arguments: declared,
    ...settings
  }: CapabilityDeclaration,
): DescribedCapability {
  const entries = Object.entries(declared);
  const properties = Object.fromEntries(entries.map(([name, { schema }]) => [name, schema]));
  const placed = entries.flatMap(([argument, { schema, in: location, name, ...style }]) =>
    location ? [{ in: location, name: name ?? argument, ...style, argument }] : [],
  );
  const parameters = [...placed, ...(endpoint?.parameters ?? [])];
  return {
    id,
    description: details === undefined ? settings.title : `${settings.title}\n\n${details}`,
    ...flags,
    ...settings,
    endpoint: endpoint && { ...endpoint, parameters, body },
    input: { type: 'object', properties, ...input },
  };
}
