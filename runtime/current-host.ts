// The host that the runtime uses. A build for a Worker puts another module in this one's place.

export { readEnvironment } from './node/environment.js';
export { nodeHost as host } from './node/host.js';
