// A store that replicas share.
import { definePlugin } from '../../runtime/core/plugin.js';

export const redis = definePlugin({ name: 'redis', setUp() {} });
