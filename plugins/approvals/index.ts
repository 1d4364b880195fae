// Brings the question about a waiting call to a person.
import { COMMAND_RUNS } from '../../runtime/cli/hooks.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { stringifyJson } from '../../runtime/core/json.js';
import { definePlugin } from '../../runtime/core/plugin.js';
import { TOOL_REQUESTS } from '../../runtime/mcp/hooks.js';
import { Confirmations } from './confirmation.js';

export const approvals = definePlugin({
  name: 'approvals',
  setUp(context) {
    let confirmations: Confirmations | undefined;
    context.provide(TOOL_REQUESTS, (next) => (request) => {
      confirmations ??= new Confirmations(context, request.stopping);
      return confirmations.runOrAsk(request, (given) =>
        next({ ...request, call: { ...request.call, ...given } }),
      );
    });
    context.provide(COMMAND_RUNS, (next) => async (run) => {
      const { call, path, warning, yesFlag, ask } = run;
      try {
        return await next(run);
      } catch (error) {
        if (CapsmithError.from(error).code !== 'confirmation_required' || call.confirmed)
          throw error;
      }
      const subject = `"${path}" is ${warning || 'high risk with these arguments'}`;
      if (!ask)
        throw new CapsmithError(
          'confirmation_required',
          `${subject}, so nothing was done. To run it, add ${yesFlag}.`,
        );
      const values = Object.entries(call.arguments).map(
        ([name, value]) => `  ${name}: ${stringifyJson(value)}\n`,
      );
      if (!(await ask(`${subject}.\n${context.secrets.mask(values.join(''))}Run it?`)))
        throw new CapsmithError('cancelled', 'Nothing was done.');
      return next({ ...run, call: { ...call, confirmed: true } });
    });
  },
});
