// The three ways in which a model can do a task. The steps are fixed, and no model chooses them.
import { search } from '@jmespath-community/jmespath';
import type { ListedTool } from '../clients.js';
import { expectIn } from '../measure.js';
import type { Transcript } from '../transcript.js';
import type { Project } from '../workspace.js';
import { OWNER, type Task } from './tasks.js';

/** Gives the task's answer. */
export type Way = (task: Task, repo: string, transcript: Transcript) => Promise<unknown>;

/** Later blocks of a result follow on lines of their own. */
const firstBlock = (answer: string) => JSON.parse(answer.split('\n')[0] ?? '');

const camelCase = (name: string): string =>
  name
    .replace(/^./, (first) => first.toLowerCase())
    .replace(/_(.)/g, (_, next) => next.toUpperCase());

/** One search, which must give every id that the task uses, and one describe. */
async function discover(task: Task, { at }: Project, transcript: Transcript): Promise<string[]> {
  const ids = task.endpoints.map((endpoint) => at(endpoint).id);
  const found = await transcript.call('catalog_capability_search', { queries: task.queries });
  for (const id of ids) expectIn(found, `"${id}"`);
  await transcript.call('catalog_capability_describe', { ids });
  return ids;
}

export const byScript =
  (project: Project): Way =>
  async (task, repo, transcript) => {
    const ids = await discover(task, project, transcript);
    const code = `const at = { owner: '${OWNER}', repo: '${repo}' };${task.script(ids.map((id) => `api.${id}`))}`;
    const tool = task.mutates ? 'catalog_script_execute' : 'catalog_script_read';
    return firstBlock(await transcript.call(tool, { code }));
  };

export const bySingleCalls =
  (project: Project): Way =>
  async (task, repo, transcript) => {
    await discover(task, project, transcript);
    const send = (endpoint: string, input: object, filter = ''): Promise<string> => {
      const named = Object.entries(input).map(([name, value]) => [camelCase(name), value]);
      return transcript.call(
        `catalog_capability_${endpoint.startsWith('GET') ? 'read' : 'execute'}`,
        {
          id: project.at(endpoint).id,
          arguments: { owner: OWNER, repo, ...Object.fromEntries(named) },
          jmespath: filter || undefined,
        },
      );
    };
    return task.single({
      call: async (...given) => firstBlock(await send(...given)),
      download: async (...given) => ({ path: firstBlock(await send(...given)).name }),
    });
  };

export interface Document {
  paths: Record<string, Record<string, { summary: string; description?: string }>>;
}

/** The peer has no filter, so the model reads each reply whole and picks from it. */
export const byPeer =
  ({ paths }: Document, tools: ListedTool[]): Way =>
  (task, repo, transcript) => {
    const send = (endpoint: string, input: object): Promise<string> => {
      const [method = '', path = ''] = endpoint.split(' ');
      const operation = paths[path]?.[method.toLowerCase()];
      const text = operation?.description ?? operation?.summary;
      const tool = tools.find(({ description }) => description === text);
      if (!tool) throw new Error(`The peer lists no tool for ${endpoint}.`);
      return transcript.call(tool.name, { owner: OWNER, repo, ...input });
    };
    return task.single({
      call: async (endpoint, input, filter) =>
        search(JSON.parse(await send(endpoint, input)), filter || '@') as never,
      download: send,
    });
  };
