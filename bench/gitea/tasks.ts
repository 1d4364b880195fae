// Six jobs that a person might give an agent, each as a script and as single calls.
import { deepStrictEqual, ok } from 'node:assert';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

export const OWNER = 'mona';

/** Calls Gitea directly, below the job's repository. */
// biome-ignore lint/suspicious/noExplicitAny: Gitea's replies have no types here.
type Api = (method: string, path: string, body?: object) => Promise<any>;

export interface Repository {
  name: string;
  asOwner: Api;
  asReviewer: Api;
  download(url: string): Promise<Buffer>;
}

/**
 * Single calls. Arguments have the document's names, and `filter` is the JMESPath that is wanted.
 */
export interface SingleCalls {
  call<T>(endpoint: string, input: object, filter: string): Promise<T>;
  /** Gives what an upload takes as its file. */
  download(endpoint: string, input: object): Promise<unknown>;
}

export interface Task {
  name: string;
  queries: string[];
  /** The search must find them all. */
  endpoints: string[];
  mutates: boolean;
  /** Fills the repository, and gives the check of the job's answer and effects. */
  prepare(repository: Repository): Promise<(answer: unknown) => Promise<void>>;
  /** What happens on the server while the job runs. */
  meanwhile?(repository: Repository): Promise<unknown>;
  /** `at` holds the owner and the repository. Each of `api` is `api.<id>` of an endpoint. */
  script(api: string[]): string;
  single(calls: SingleCalls): Promise<unknown>;
}

const REPO = '/repos/{owner}/{repo}';
const LIST_ISSUES = `GET ${REPO}/issues`;
const EDIT_ISSUE = `PATCH ${REPO}/issues/{index}`;
const LIST_PULLS = `GET ${REPO}/pulls`;
const LIST_REVIEWS = `GET ${REPO}/pulls/{index}/reviews`;
const GET_RAW = `GET ${REPO}/raw/{filepath}`;
const ATTACH = `POST ${REPO}/issues/{index}/assets`;
const GET_FILE = `GET ${REPO}/contents/{filepath}`;
const PUT_FILE = `PUT ${REPO}/contents/{filepath}`;
const CREATE_PULL = `POST ${REPO}/pulls`;
const MERGE = `POST ${REPO}/pulls/{index}/merge`;
const GET_STATUS = `GET ${REPO}/commits/{ref}/status`;

/** Gitea's largest page. */
const PAGE = 50;
const BODY =
  'It fails about one run in ten. The log ends with a timeout while it waits for the page.';
const CONFIG = '[server]\nhost = "0.0.0.0"\nport = 8080\ntimeout = 30\n\n[log]\nlevel = "info"\n';
const CHECK_MS = 5000;

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

const bulkEdit: Task = {
  name: 'Close the 50 flaky issues of 60',
  queries: ['list the issues of a repository', 'close an issue'],
  endpoints: [LIST_ISSUES, EDIT_ISSUE],
  mutates: true,
  async prepare({ asOwner }) {
    const isFlaky = (number: number): boolean => number % 6 !== 0;
    for (const number of upTo(60)) {
      const title = `${isFlaky(number) ? 'flaky' : 'broken'}: test ${number}`;
      await asOwner('POST', '/issues', { title, body: BODY });
    }
    return async (answer) => {
      const open: { number: number }[] = await asOwner('GET', `/issues?limit=${PAGE}`);
      deepStrictEqual(
        [answer, new Set(open.map(({ number }) => number))],
        [50, new Set(upTo(60).filter((number) => !isFlaky(number)))],
      );
    };
  },
  script: ([list, edit]) => `
const flaky = (await ${list}.all(at)).filter((i) => i.title.includes('flaky'));
await Promise.all(flaky.map((i) => ${edit}({ ...at, index: i.number, state: 'closed' })));
return flaky.length;`,
  async single({ call }) {
    const filter = "[?contains(title, 'flaky')].number";
    const flaky: number[] = [];
    for (const page of upTo(2))
      flaky.push(...(await call<number[]>(LIST_ISSUES, { page, limit: PAGE }, filter)));
    for (const index of flaky) await call(EDIT_ISSUE, { index, state: 'closed' }, 'state');
    return flaky.length;
  },
};

const topFive: Task = {
  name: 'The five most commented of 120 issues',
  queries: ['list the issues of a repository'],
  endpoints: [LIST_ISSUES],
  mutates: false,
  async prepare({ asOwner }) {
    const busiest = [17, 101, 64, 3, 88, 40, 119];
    for (const number of upTo(120))
      await asOwner('POST', '/issues', { title: `Bug ${number}`, body: BODY });
    for (const [rank, number] of busiest.entries())
      for (const _ of upTo(busiest.length - rank))
        await asOwner('POST', `/issues/${number}/comments`, { body: 'The same here.' });
    const wanted = busiest.map((number, rank) => [number, `Bug ${number}`, busiest.length - rank]);
    return async (answer) => deepStrictEqual(answer, wanted.slice(0, 5));
  },
  script: ([list]) => `
const issues = await ${list}.all(at);
return issues.sort((a, b) => b.comments - a.comments).slice(0, 5).map((i) => [i.number, i.title, i.comments]);`,
  async single({ call }) {
    const filter = 'reverse(sort_by(@, &comments))[:5].[number, title, comments]';
    const best: [number, string, number][] = [];
    for (const page of upTo(3))
      best.push(...(await call<typeof best>(LIST_ISSUES, { page, limit: PAGE }, filter)));
    return best.sort((one, other) => other[2] - one[2]).slice(0, 5);
  },
};

const join: Task = {
  name: 'Which of 15 pull requests nobody has approved',
  queries: ['list pull requests', 'list the reviews of a pull request'],
  endpoints: [LIST_PULLS, LIST_REVIEWS],
  mutates: false,
  async prepare({ asOwner, asReviewer }) {
    const isApproved = (number: number): boolean => number % 3 !== 0;
    for (const number of upTo(15)) {
      const head = `change-${number}`;
      await asOwner('POST', `/contents/${head}.txt`, { content: btoa(head), new_branch: head });
      await asOwner('POST', '/pulls', { title: `Change ${number}`, head, base: 'main' });
      const event = isApproved(number) ? 'APPROVED' : 'COMMENT';
      await asReviewer('POST', `/pulls/${number}/reviews`, { event, body: 'I have read it.' });
    }
    return async (answer) =>
      deepStrictEqual(
        new Set(answer as number[]),
        new Set(upTo(15).filter((number) => !isApproved(number))),
      );
  },
  script: ([pulls, reviews]) => `
const waiting = [];
for (const { number } of await ${pulls}.all(at))
  if (!(await ${reviews}.all({ ...at, index: number })).some((r) => r.state === 'APPROVED')) waiting.push(number);
return waiting;`,
  async single({ call }) {
    const waiting: number[] = [];
    for (const index of await call<number[]>(LIST_PULLS, {}, '[].number'))
      if (!(await call<string[]>(LIST_REVIEWS, { index }, '[].state')).includes('APPROVED'))
        waiting.push(index);
    return waiting;
  },
};

const files: Task = {
  name: "Attach a repository's 20 KB file to an issue",
  queries: ['download a file from a repository', 'upload an attachment to an issue'],
  endpoints: [GET_RAW, ATTACH],
  mutates: true,
  async prepare({ asOwner, download }) {
    const bytes = randomBytes(20_000);
    await asOwner('POST', '/contents/crash.dmp', { content: bytes.toString('base64') });
    await asOwner('POST', '/issues', { title: 'It crashes', body: BODY });
    return async (answer) => {
      const [asset] = await asOwner('GET', '/issues/1/assets');
      deepStrictEqual([answer, asset?.name], [bytes.length, 'crash.dmp']);
      ok(bytes.equals(await download(asset.browser_download_url)), 'The bytes have changed.');
    };
  },
  script: ([raw, attach]) => `
const attachment = await ${raw}({ ...at, filepath: 'crash.dmp' });
return (await ${attach}({ ...at, index: 1, name: 'crash.dmp', attachment })).size;`,
  async single({ call, download }) {
    const attachment = await download(GET_RAW, { filepath: 'crash.dmp' });
    return call(ATTACH, { index: 1, name: 'crash.dmp', attachment }, 'size');
  },
};

const editAndMerge: Task = {
  name: 'Edit a file on a branch, and merge it',
  queries: ['get file contents', 'update a file', 'create a pull request', 'merge a pull request'],
  endpoints: [GET_FILE, PUT_FILE, CREATE_PULL, MERGE],
  mutates: true,
  async prepare({ asOwner }) {
    await asOwner('POST', '/contents/app.toml', { content: btoa(CONFIG) });
    return async (answer) => {
      const { content } = await asOwner('GET', '/contents/app.toml');
      const { merged } = await asOwner('GET', `/pulls/${answer}`);
      deepStrictEqual([atob(content), merged], [CONFIG.replace('= 30', '= 60'), true]);
    };
  },
  // Gitea refuses to merge until it has checked a new pull request for conflicts.
  script: ([get, put, create, merge]) => `
const file = { ...at, filepath: 'app.toml' };
const { content, sha } = await ${get}(file);
await ${put}({ ...file, sha, newBranch: 'timeout', content: toBase64(fromBase64(content).replace('timeout = 30', 'timeout = 60')) });
const { number } = await ${create}({ ...at, title: 'Raise the timeout', head: 'timeout', base: 'main' });
await sleep(3000);
await ${merge}({ ...at, index: number, do: 'merge' });
return number;`,
  async single({ call }) {
    const filepath = 'app.toml';
    const [old, sha] = await call<[string, string]>(GET_FILE, { filepath }, '[content, sha]');
    const content = btoa(atob(old).replace('timeout = 30', 'timeout = 60'));
    await call(PUT_FILE, { filepath, sha, new_branch: 'timeout', content }, 'commit.sha');
    const pull = { title: 'Raise the timeout', head: 'timeout', base: 'main' };
    const index = await call(CREATE_PULL, pull, 'number');
    await sleep(3000);
    await call(MERGE, { index, Do: 'merge' }, '');
    return index;
  },
};

const setStatus = ({ asOwner }: Repository, state: string): Promise<unknown> =>
  asOwner('POST', '/statuses/main', { state, context: 'build' });

const wait: Task = {
  name: 'Wait for a check that takes 5 s',
  queries: ['get the combined commit status of a branch'],
  endpoints: [GET_STATUS],
  mutates: false,
  async prepare(repository) {
    await setStatus(repository, 'pending');
    return async (answer) => deepStrictEqual(answer, 'success');
  },
  async meanwhile(repository) {
    await sleep(CHECK_MS);
    await setStatus(repository, 'success');
  },
  script: ([status]) => `
for (;; await sleep(1000)) {
  const { state } = await ${status}({ ...at, ref: 'main' });
  if (state !== 'pending') return state;
}`,
  async single({ call }) {
    for (; ; await sleep(1000)) {
      const state = await call(GET_STATUS, { ref: 'main' }, 'state');
      if (state !== 'pending') return state;
    }
  },
};

export const TASKS = [bulkEdit, topFive, join, files, editAndMerge, wait];
