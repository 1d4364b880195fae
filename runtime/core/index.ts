// What a plug-in may use of the core.
export * from './bytes.js';
export * from './call.js';
export * from './context.js';
export * from './deadline.js';
export * from './declarations.js';
export * from './error.js';
export * from './failure-rule.js';
export * from './http-syntax.js';
export * from './json.js';
export * from './once.js';
export * from './plugin.js';
export * from './result.js';
export * from './secrets/secrets.js';
export * from './secrets/variables.js';
export * from './slices.js';
export * from './stores/lock.js';
export * from './stream.js';
