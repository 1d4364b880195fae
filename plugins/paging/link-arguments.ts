// The arguments that ask for the same page as a link.
import type { Capability, JsonSchema } from '../../runtime/core/declarations.js';
import { httpUrl } from '../../runtime/core/http-syntax.js';
import { typesOf } from '../../runtime/core/schema/walk.js';
import { MASK, type Masker } from '../../runtime/core/secrets/masker.js';

function typed(value: string, schema: JsonSchema = {}): unknown {
  const types = typesOf(schema, () => undefined);
  if (types.has('string')) return value;
  if (types.has('boolean') && /^(?:true|false)$/.test(value)) return value === 'true';
  return String(Number(value)) === value ? Number(value) : value;
}

/**
 * Gives nothing unless the arguments say all that the link changes in the address that was asked.
 */
export function argumentsOfLink(
  link: string,
  asked: string | undefined,
  { endpoint, input }: Capability,
  masker: Masker,
): Record<string, unknown> | undefined {
  const [next, before] = [httpUrl(link)?.searchParams, httpUrl(asked)?.searchParams];
  if (!next || !before) return undefined;
  const open = new Map(
    (endpoint?.parameters ?? []).flatMap(({ in: location, name, argument }) =>
      location === 'query' && argument ? [[name, argument]] : [],
    ),
  );
  // A link may echo a credential, which the client sends anyway.
  const isCredential = (name: string): boolean =>
    !open.has(name) && masker.mask(next.get(name) ?? '') === MASK;
  const changed = [...new Set(next.keys())].filter(
    (name) => !isCredential(name) && `${next.getAll(name)}` !== `${before.getAll(name)}`,
  );
  const dropsArgument = [...before.keys()].some((name) => open.has(name) && !next.has(name));
  if (changed.length === 0 || dropsArgument || !changed.every((name) => open.has(name)))
    return undefined;
  const values: Record<string, unknown> = {};
  for (const [name, argument] of open) {
    const schema = input.properties?.[argument];
    const texts = next.getAll(name);
    // How a list is written in a query depends on its style, so only a repeated name is read.
    if (!schema?.items && texts.length === 1) values[argument] = typed(texts[0] ?? '', schema);
    else if (schema?.items && changed.includes(name) && !texts.some((text) => /[,| ]/.test(text)))
      values[argument] = texts.map((text) => typed(text, schema.items));
    else if (changed.includes(name)) return undefined;
  }
  return values;
}
