// Builds a wire case: a one-operation document, the arguments of one call, and what must go out and
// come back.

const OK = { 200: { description: 'OK' } };

export const TEXT = { type: 'string' };
export const INTEGER = { type: 'integer' };
export const BINARY = { type: 'string', format: 'binary' };
export const listOf = (items, more = {}) => ({ type: 'array', items, ...more });
export const objectOf = (properties, more = {}) => ({ type: 'object', properties, ...more });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const parameter = (location, name, schema = TEXT, more = {}) => ({
  in: location,
  name,
  schema,
  ...more,
});
export const bodyOf = (schema, type = 'application/json', more = {}) => ({
  required: true,
  content: { [type]: { schema, ...more } },
});

/**
 * `at` is `METHOD /path`. `document` and `pathItem` add keys at those levels, and any other key
 * belongs to the operation.
 */
export function wireCase(
  id,
  {
    at = 'POST /things',
    document = {},
    pathItem = {},
    schemas,
    env,
    respond,
    given = {},
    expect,
    ...operation
  },
) {
  const [method, path] = at.split(' ');
  const version = document.swagger
    ? { host: '127.0.0.1', schemes: ['http'] }
    : { openapi: '3.0.3', servers: [{ url: 'http://127.0.0.1' }] };
  const declared = { responses: OK, ...operation };
  const isStandard = ['GET', 'PUT', 'POST', 'DELETE', 'PATCH', 'HEAD', 'QUERY'].includes(method);
  const item = isStandard
    ? { [method.toLowerCase()]: declared }
    : { additionalOperations: { [method]: declared } };
  const spec = {
    ...version,
    info: { title: 'Case API', version: '1.0.0' },
    paths: { [path]: { ...pathItem, ...item } },
    ...document,
  };
  if (schemas) spec.components = { ...spec.components, schemas };
  return { id, spec, env, respond, arguments: given, expect: { isError: false, ...expect } };
}

/** The call is refused before anything is sent, with an error that holds `words`. */
export const refused = (...words) => ({ isError: true, noRequest: true, resultIncludes: words });
