// Reads CSV and XML replies as data.
import { definePlugin } from '../../runtime/core/plugin.js';

export const formats = definePlugin({ name: 'formats', setUp() {} });
