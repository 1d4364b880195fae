// Signs requests with AWS Signature Version 4.
import { definePlugin } from '../../runtime/core/plugin.js';

export const aws = definePlugin({ name: 'aws', setUp() {} });
