// What a plug-in may use of the MCP surface.
export * from './connection.js';
export * from './hooks.js';
export * from './inbox.js';
export * from './json-rpc.js';
export * from './listing/listed.js';
export * from './listing/listed-keywords.js';
export * from './mcp-app.js';
export * from './present.js';
export * from './tool-request.js';
