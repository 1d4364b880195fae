// Keeps a withheld field's value when a caller writes back an object that it could not see whole.
import type { Capability, Definitions, RoutedCall } from '../../runtime/core/index.js';
import { CapsmithError, findText, isRecord } from '../../runtime/core/index.js';
import type { Fields } from './fields.js';
import { ANY_WITHHELD, WITHHELD } from './mark.js';
import { alignedWith, restore, type Stored, type Walk, withoutMarks } from './restore.js';
import { bodyOf } from './written-body.js';

/** A PUT replaces, and a POST to one record's address may. */
function replacesWhole({ endpoint }: Capability): boolean {
  const { method, path = '' } = endpoint ?? {};
  return method === 'PUT' || (method === 'POST' && /\}\/?$/.test(path));
}

export interface WriteBack {
  definitions: Definitions;
  fields: Fields;
  /** Whether the caller may have read the object. If not, a write of a few fields is its own. */
  mayHaveRead: boolean;
  /**
   * Reads what the write will change. It gives `absent` if there is no such object yet or nothing
   * in it is withheld, and `unreadable` if the app has no read for it.
   */
  readStored(): Promise<Stored | 'absent' | 'unreadable'>;
}

/** The arguments to send, and the withheld values that were put into them. */
export async function keepWithheld(
  call: RoutedCall,
  { definitions, fields, mayHaveRead, readStored }: WriteBack,
): Promise<{ values: Record<string, unknown>; restored: unknown[] }> {
  const { id, capability, dryRun } = call;
  if (!isRecord(call.arguments)) return { values: call.arguments, restored: [] };
  const { value: body, schema, argumentsOf } = bodyOf(call, definitions);
  const replaces = replacesWhole(capability);
  const run = (stored?: Stored): Walk & { body: unknown } => {
    const walk: Walk = { definitions, fields, replaces, omitted: [], restored: [] };
    return { ...walk, body: restore(body, { schema, steps: [], stored }, walk) };
  };
  const isPut = capability.endpoint?.method === 'PUT';
  const isPatch = capability.endpoint?.method === 'PATCH';
  const mayUpdate = replaces || isPatch;
  const isMarked = findText(body, ANY_WITHHELD) !== undefined;
  const { omitted } = mayUpdate ? run() : { omitted: [] };

  let values = call.arguments;
  let restored: unknown[] = [];
  if (dryRun) {
    // A dry run reads nothing, and must not show what a real call would fill in.
    if (isMarked && mayUpdate) values = withoutMarks(values) as typeof values;
  } else if (isMarked || omitted.some(({ isFull }) => isFull || mayHaveRead)) {
    const stored = await readStored();
    // A credential that nothing can read is one that the API only takes, such as a password.
    const lost = omitted.find(
      ({ field, isInList }) => field && !field.isCredential && (isPut || (isPatch && isInList)),
    )?.field;
    if (typeof stored === 'object') {
      const outcome = run(alignedWith(body, stored));
      ({ restored } = outcome);
      if (restored.length > 0) values = argumentsOf(outcome.body);
    } else if (stored === 'unreadable' && lost) {
      throw new CapsmithError(
        'forbidden',
        `${id} would replace what is stored, and leaves out ${lost.name}, which the app withholds. The app has no read at the same address from which to keep its value, so nothing was sent.`,
      );
    }
  }
  const place = findText(values, ANY_WITHHELD);
  // Validation has a better message for what is no argument at all.
  if (place && Object.hasOwn(capability.input.properties ?? {}, place[0] ?? ''))
    throw new CapsmithError(
      'invalid_arguments',
      `${place.join('.')} holds ${WITHHELD}, and the value that it stands for could not be found. Writing it would overwrite the real one, so nothing was sent.`,
    );
  return { values, restored };
}
