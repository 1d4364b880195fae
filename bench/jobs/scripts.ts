// Scripts against Cloudflare's code mode, and scripts with much to do.
import { overStdio, type Session } from '../clients.js';
import { startCodeMode } from '../code-mode.js';
import { type Context, serveOverHttp, USER, using } from '../context.js';
import { expectIn, interleave, ROUNDS, type Sample, timed } from '../measure.js';
import { LARGE_REPLY_ITEMS } from '../mock.js';
import { printComparison, printHead, printRow, withUnit } from '../report.js';

const READ = 'catalog_script_read';
const WARM_UP_ROUNDS = 10;

const timeScript = (
  session: Session,
  tool: string,
  code: string,
  wanted: string,
): Promise<Sample> => timed(async () => expectIn(await session.call(tool, { code }), wanted));

/** Each answer must hold its own name, and no two scripts are the same text. */
const inTurn = (count: number, mark: string, call: string): string => `
let right = 0;
for (let i = 0; i < ${count}; i++) {
  const username = '${mark}-' + i;
  if ((await ${call}).login === username) right++;
}
return '${mark}: ' + right + ' right';`;

/** On the API of one operation, since code mode puts the whole document into each script. */
export async function codemode({ small, env, origin }: Context): Promise<void> {
  const { entry, document, at } = await small();
  const ourCall = `api.${at(USER).id}({ username })`;
  const theirCall = "codemode.request({ method: 'GET', path: '/users/' + username })";
  await using(serveOverHttp(entry, { ...env, MCP_SCRIPTS: 'on' }, 'old'), (ourServer) =>
    using(startCodeMode(origin, document), async (theirServer) => {
      let runs = 0;
      for (const [job, count, rounds, target] of [
        ['A script of 1 call, over HTTP', 1, ROUNDS * 40, 2],
        ['A script of 100 calls in turn', 100, ROUNDS * 8, 1],
      ] as const) {
        const run = (
          session: Session,
          tool: string,
          call: string,
          wrap = (body: string) => body,
        ) => {
          const mark = `run${runs++}`;
          return timeScript(
            session,
            tool,
            wrap(inTurn(count, mark, call)),
            `${mark}: ${count} right`,
          );
        };
        const contenders = {
          ours: () => run(ourServer, READ, ourCall),
          theirs: () => run(theirServer, 'execute', theirCall, (body) => `async () => {${body}}`),
        };
        await interleave(contenders, WARM_UP_ROUNDS);
        const times = await interleave(contenders, rounds);
        printComparison({ job, ...times, peer: "Cloudflare's code mode", target });
      }
    }),
  );
}

export async function scripts({ github, env }: Context): Promise<void> {
  const { entry, at } = await github();
  const user = `api.${at(USER).id}`;
  const issues = `api.${at('GET /repos/{owner}/{repo}/issues').id}`;
  const one = [`return (await ${user}({ username: 'mona' })).login`, '"mona"'] as const;
  const cases: Record<string, readonly [code: string, wanted: string]> = {
    'One call': one,
    '1,000 calls side by side': [
      `const users = await Promise.all(Array.from({ length: 1000 }, (_, i) => ${user}({ username: 'u' + i })));
       return new Set(users.map(({ login }) => login)).size`,
      '1000',
    ],
    'Count the items of a 5 MB reply': [
      `return (await ${issues}({ owner: 'octo', repo: 'hello' })).filter(({ state }) => state === 'open').length`,
      `${LARGE_REPLY_ITEMS}`,
    ],
  };
  printHead("Scripts on GitHub's API, over stdio", 'Script', 'Time');
  const { first } = await interleave({
    first: () =>
      using(overStdio([entry, 'mcp'], env), (session) => timeScript(session, READ, ...one)),
  });
  printRow("One call, as the server's first script", withUnit(first));
  await using(overStdio([entry, 'mcp'], env), async (session) => {
    for (const [name, script] of Object.entries(cases)) {
      const { time } = await interleave({ time: () => timeScript(session, READ, ...script) });
      printRow(name, withUnit(time));
    }
  });
}
