// Takes the place of `@modelcontextprotocol/server/_shims` in a built app. The original loads the
// SDK's own copy of ajv at every start, for `elicitInput` and `fromJsonSchema`, and the runtime
// calls neither.
export { default as process } from 'node:process';

export class DefaultJsonSchemaValidator {}
