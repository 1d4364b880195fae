// Finds the failures that an API reports inside a 200.
import { definePlugin } from '../../runtime/core/plugin.js';

export const failures = definePlugin({ name: 'failures', setUp() {} });
