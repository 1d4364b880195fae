import { isRecord } from '../core/json.js';
import { takesFile } from './flags.js';
import type { Entry } from './menu.js';

/** Gives each file the media type that its name suggests, unless the endpoint declares the one type that it takes. */
export async function addMediaTypes(
  { command, capability: { endpoint } }: Entry,
  values: Record<string, unknown>,
): Promise<void> {
  for (const { argument } of command.arguments.filter(takesFile)) {
    const parameter = endpoint?.parameters.find((candidate) => candidate.argument === argument);
    const declared =
      endpoint?.body?.encoding === 'bytes' ? endpoint.body.contentType : parameter?.contentType;
    if (declared && !/[*,]/.test(declared)) continue;
    for (const file of [values[argument]].flat().filter(isRecord)) {
      if (typeof file.filename === 'string')
        file.contentType ??= (await import('mime')).default.getType(file.filename) ?? undefined;
    }
  }
}
