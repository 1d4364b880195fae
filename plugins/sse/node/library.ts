// Bundled when the toolkit is compiled, so that an install need not hold the SDK's two web servers.
export { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
