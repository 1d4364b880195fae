// What a plug-in may use of the web server.
export * from './address.js';
export * from './hooks.js';
export * from './http.js';
