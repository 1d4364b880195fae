// What a plug-in may use of Node and the terminal, from its node/ folder.
export * from '../cli/arguments.js';
export * from '../cli/flags.js';
export * from '../cli/help.js';
export * from '../cli/menu.js';
export * from '../cli/output.js';
export * from '../cli/scan.js';
export * from '../cli/shell-word.js';
export * from '../cli/signals.js';
export * from '../cli/terminal.js';
export * from '../cli/usage.js';
export * from '../cli/variables.js';
export * from './http-request.js';
export * from './leases.js';
export * from './serve.js';
export * from './source-file.js';
export * from './stores/open.js';
