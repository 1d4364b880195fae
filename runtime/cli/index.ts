// What a plug-in may use of the CLI without loading Node's modules.
export type { Flag } from './flags.js';
export * from './hooks.js';
