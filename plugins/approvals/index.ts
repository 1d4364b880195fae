// Brings the question about a waiting call to a person.
import { definePlugin } from '../../runtime/core/plugin.js';

export const approvals = definePlugin({ name: 'approvals', setUp() {} });
