// What a plug-in may use of the CLI without loading Node's modules.
export * from './hooks.js';
