// Lets a file argument be `{path}`, where the surface has a way to open one.
import { definePlugin, OPEN_FILE, STAGES } from '../../runtime/core/index.js';
import { openUploads } from './uploads.js';

export const uploads = definePlugin({
  name: 'uploads',
  setUp(context) {
    context.provide(
      STAGES.send,
      (next) => async (call) =>
        next(OPEN_FILE.get(call) ? await openUploads(context.app, call) : call),
    );
  },
});
