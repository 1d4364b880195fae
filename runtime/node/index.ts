// What a plug-in may use of Node and the terminal, from its node/ folder.
export * from './http-request.js';
