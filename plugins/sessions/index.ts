// Logs in to an API that keeps a session.
import { definePlugin } from '../../runtime/core/plugin.js';

export const sessions = definePlugin({ name: 'sessions', setUp() {} });
