// Lets a file argument be `{path}`, where the surface has a way to open one.
import { definePlugin, OPEN_FILE, STAGES } from '../../runtime/core/index.js';

export const uploads = definePlugin({
  name: 'uploads',
  setUp(context) {
    context.provide(
      STAGES.send,
      (next) => async (call) =>
        next(
          OPEN_FILE.get(call)
            ? await (await import('./uploads.js')).openUploads(context.app, call)
            : call,
        ),
    );
  },
});
