// Carries an older client's answer to the replica that asked the question.
import { definePlugin } from '../../runtime/core/index.js';
import { RELAYS } from '../../runtime/mcp/index.js';
import { createRelay } from './relay.js';

export const relay = definePlugin({
  name: 'relay',
  setUp: (context) => context.provide(RELAYS, createRelay(context)),
});
