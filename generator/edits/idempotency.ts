// Finds the key by which an API knows a repeated write.
import { faultIn } from '../../runtime/core/schema/validator.js';
import type { Signature } from '../model/model.js';
import { withoutRequired } from './arguments.js';

const KEY_NAME = /(?:^|[-_])idempoten(?:cy|ce|t)[-_]?(?:key|token|id)$/i;
const SAMPLE_KEY = '9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d';

/** The key becomes optional, since the runtime makes a UUID wherever one fits. */
export function withIdempotencyKey(signature: Signature): Signature {
  const { endpoint, input } = signature;
  const { argument } =
    endpoint?.parameters.find(
      (each) => KEY_NAME.test(each.name) && (each.in !== 'body' || endpoint.body?.required),
    ) ?? {};
  const schema = input.properties?.[argument ?? ''];
  if (!argument || !schema || faultIn(SAMPLE_KEY, schema, () => undefined)) return signature;
  const description = 'Leave it out, and one is made. Give one only to repeat an earlier call.';
  const properties = { ...input.properties, [argument]: { ...schema, description } };
  return {
    ...signature,
    input: withoutRequired({ ...input, properties }, [argument]),
    idempotencyKey: argument,
  };
}
