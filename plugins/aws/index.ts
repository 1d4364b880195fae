// Signs requests with AWS Signature Version 4.
import { CREDENTIAL_KINDS } from '../../runtime/client/index.js';
import { type AwsCredential, definePlugin } from '../../runtime/core/index.js';

export const aws = definePlugin({
  name: 'aws',
  setUp(context) {
    context.provide(CREDENTIAL_KINDS, {
      type: 'aws',
      isComputed: true,
      write: (_, mask, source) => [
        {
          in: 'header',
          name: 'Authorization',
          value: `AWS4-HMAC-SHA256 ${mask}`,
          source,
          pinned: true,
        },
      ],
      open: async (credential: AwsCredential, parts) =>
        (await import('./aws.js')).createSigner(credential, parts),
    });
  },
});
