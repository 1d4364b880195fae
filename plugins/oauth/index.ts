// Obtains and renews an API's OAuth2 tokens.
import { definePlugin } from '../../runtime/core/plugin.js';

export const oauth = definePlugin({ name: 'oauth', setUp() {} });
