// Requests in an encoding other than UTF-8.
import { mayNeedCharset, TRANSCODERS } from '../../runtime/client/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const charsets = definePlugin({
  name: 'charsets',
  setUp(context) {
    context.provide(TRANSCODERS, (api, endpoint) =>
      mayNeedCharset(api, endpoint)
        ? import('./transcoder.js').then(({ createTranscoder }) => createTranscoder(api.charset))
        : undefined,
    );
  },
});
