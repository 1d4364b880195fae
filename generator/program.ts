// The `capsmith` command. Each subcommand loads on use, so that `serve` never pays for the
// emitters.
import { Command, Option } from 'commander';
import { reportFailure } from './commands/report.js';
import { toolkitVersion } from './toolkit.js';

const USAGE_EXIT_CODE = 2;

const root = process.cwd();

const formatOption = (): Option =>
  new Option('--format <format>', 'how to print the changes')
    .choices(['terminal', 'markdown', 'json'])
    .default('terminal');

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const program = new Command('capsmith')
  .description(
    'Declare a capability once, and get its MCP tool, CLI command, HTTP action and typed service method.',
  )
  .version(toolkitVersion())
  .showHelpAfterError('Add --help for usage.')
  .exitOverride(({ exitCode }) => process.exit(exitCode && USAGE_EXIT_CODE));

program
  .command('init')
  .description('write manifests/APP/ in the current folder')
  .argument('<app>', "the new app's name")
  .option('--from <openapi>', 'an OpenAPI document, as a file or URL')
  .option('--fetch-refs', 'also fetch the files beside that URL which the document refers to')
  .option('--base-url <url>', "the API's address, with its base path")
  .option('--allow-destructive', "approve each of the document's destructive operations")
  .action(async (name, options) =>
    (await import('./init/init.js')).initApp({ root, name, ...options }),
  );

program
  .command('generate')
  .description('turn manifests/ into generated/')
  .addOption(
    new Option('--check', 'write nothing, and fail if generated/ is out of date').conflicts(
      'watch',
    ),
  )
  .option('--watch', 'generate again whenever a manifest or document changes')
  .action(async ({ check, watch }) => {
    if (watch) return (await import('./commands/watch.js')).watchCommand(root);
    const { checkCommand, generateCommand } = await import('./commands/generate.js');
    await (check ? checkCommand(root) : generateCommand(root));
  });

program
  .command('build')
  .description('bring generated/ up to date, and bundle an app to build/APP/')
  .argument('[app]', 'every app, if none is named')
  .addOption(
    new Option('--target <target>', 'where it will run')
      .choices(['node', 'worker', 'mcpb'])
      .default('node'),
  )
  .action(async (name, { target }) =>
    (await import('./commands/build.js')).buildCommand(root, name, target),
  );

program
  .command('serve')
  .description('run an MCP server straight from a document, writing nothing')
  .argument('<openapi>', 'a file or URL')
  .option('--allow-destructive', "expose the document's destructive operations")
  .option('--allow <pattern>', 'let agents run the writes with these ids unasked', collect)
  .option('--policy <file>', 'a policy, in the form of app.policy.yaml')
  .action(async (document, options) =>
    (await import('./commands/serve.js')).serveCommand(root, document, options),
  );

program
  .command('policy')
  .description('decide what an agent may do')
  .command('review')
  .description("go through an app's undecided writes")
  .argument('<app>')
  .option('--allow <pattern>', 'allow those that match today, where * stands for any text', collect)
  .option('--ask <pattern>', 'always ask about those that match today', collect)
  .addOption(new Option('--json', 'list them as JSON').conflicts(['allow', 'ask']))
  .action(async (name, options) =>
    (await import('./policy/review.js')).reviewCommand(root, name, options),
  );

program
  .command('diff')
  .description('show what changed in what callers can do')
  .argument('[git-ref]', 'the commit to compare with', 'HEAD')
  .addOption(formatOption())
  .action(async (ref, { format }) => {
    process.exitCode = await (await import('./commands/diff.js')).diffCommand(root, ref, format);
  });

program
  .command('update')
  .description("fetch an app's OpenAPI document again, regenerate, and show what changed")
  .argument('<app>')
  .option('--from <openapi>', 'a new source, as a file or URL, which is recorded')
  .option('--fetch-refs', 'also fetch the files beside that URL which the document refers to')
  .option('--api <key>', 'only this one of the app\'s APIs: "main", or a key under "apis"')
  .addOption(formatOption())
  .action(async (name, options) => {
    const { updateCommand } = await import('./commands/update.js');
    process.exitCode = await updateCommand(root, name, options);
  });

program
  .command('docs')
  .description("write an app's capability matrix as one HTML page")
  .argument('<app>')
  .option('--out <file>', 'where to write it (default: build/APP/docs.html)')
  .action(async (name, { out }) =>
    (await import('./commands/docs.js')).docsCommand(root, name, out),
  );

try {
  await program.parseAsync();
} catch (error) {
  reportFailure(error);
  process.exitCode = 1;
}
