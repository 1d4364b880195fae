// Randomly faulty paged APIs, in every style and on every surface.
import { devNull } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { Runtime } from '../../runtime/runtime.js';
import { startApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';
import { capsmith, runNode, scratchProject } from '../support/project.js';
import { follow } from './follow.js';
import { FAULT_NAMES, FILES, responderFor, rowsOf, STYLE_NAMES, TOKEN } from './paged-api.js';

const root = scratchProject(FILES);
let [api, respond, env, service, runtime, toolset] = [];

beforeAll(async () => {
  api = await startApi((request) => respond(request));
  env = { BASE_URL: api.origin, TOKEN, MAX_RESULT_CHARACTERS: '2000', AUDIT_LOG: devNull };
  expect(await capsmith(root, 'generate')).toMatchObject({ code: 0 });
  expect(await capsmith(root, 'build')).toMatchObject({ code: 0 });
  const { createService } = await import(pathToFileURL(join(root, 'build/shop/service.mjs')).href);
  service = createService({ env });
  runtime = new Runtime(declareApp(await loadApp(root, 'shop')), env);
  toolset = new Toolset(runtime);
}, 60_000);
afterAll(() => Promise.all([service?.close(), runtime?.close(), api.close()]));

const overMcp =
  (options) =>
  ({ style }) =>
    follow(
      (given) =>
        toolset.call(`shop_${style}_list`, { arguments: given, caller: runtime.localCaller }),
      options,
    );

const SURFACES = {
  async cli({ style }) {
    const command = ['shop', style.replace('_', '-'), 'list', '--all'];
    const { code, stdout, stderr } = await runNode(
      [join(root, 'build/shop/main.mjs'), ...command],
      { env },
    );
    if (code === 0) return { items: JSON.parse(stdout), shown: [stdout, stderr] };
    expect(() => JSON.parse(stdout)).toThrow();
    return { error: stderr, shown: [stdout, stderr] };
  },
  async service({ style }) {
    const items = [];
    try {
      for await (const item of service.iterate[capabilityIdToServiceMethod(`shop.${style}.list`)](
        {},
      ))
        items.push(item);
      return { items, shown: [] };
    } catch ({ message }) {
      expect(message).toContain(`stopped after ${items.length} item`);
      return { error: message, shown: [message] };
    }
  },
  mcp: overMcp({}),
  'mcp with a filter': overMcp({ input: { jmespath: 'rows[]' }, itemsOf: (data) => data }),
};

const plans = (style) =>
  fc
    .record({
      count: fc.integer({ min: 0, max: 40 }),
      size: fc.integer({ min: 1, max: 15 }),
      width: fc.constantFrom(1, 300),
      signal: fc.constantFrom('total', 'header', 'flag', 'none'),
      fault: fc.option(fc.constantFrom(...FAULT_NAMES), { freq: 3 }),
      faultAt: fc.integer({ min: 1, max: 3 }),
      areEqual: fc.constantFrom(false, false, false, true),
      base: fc.constantFrom(0, 1),
      growth: fc.constantFrom(0, 0, 1, 2),
      isSecret: fc.boolean(),
      hidesLink: fc.boolean(),
    })
    // An API that says nothing of its length can end a list early in ways that nobody could notice.
    .filter(
      ({ signal, fault, areEqual }) =>
        signal !== 'none' || (!areEqual && /null|refusal|html|404|emptyBody/.test(fault)),
    )
    .filter(({ fault, areEqual }) => !(areEqual && (fault === 'stuck' || style === 'page_zero')))
    // Items that are all alike, or one to a page, cannot show that they have moved.
    .map((plan) => (plan.areEqual || plan.size < 4 ? { ...plan, base: 0, growth: 0 } : plan))
    .map((plan) => ({ ...plan, style }));

test.each(Object.keys(SURFACES))(
  'on %s a list is whole, or an error',
  async (surface) => {
    let failures = 0;
    for (const [index, style] of STYLE_NAMES.entries()) {
      const check = fc.asyncProperty(plans(style), async (plan) => {
        respond = responderFor(plan);
        const { items, error, shown } = await SURFACES[surface](plan);
        expect(shown.join()).not.toContain(TOKEN);
        // An item that was added during the walk may come or not.
        const ids = items?.map(({ id }) => id).filter((id) => !(id < 0));
        if (error === undefined) return void expect(ids).toEqual(rowsOf(plan).map(({ id }) => id));
        failures++;
        // A scroll gives each page once, so the rest of one that was cut is gone.
        const isCutScroll = style === 'scroll' && surface.startsWith('mcp') && plan.width > 1;
        expect(Boolean(plan.fault || plan.areEqual || isCutScroll), error).toBe(true);
      });
      const numRuns = Number(process.env.PAGING_RUNS ?? 25);
      await fc.assert(check, { seed: 11 + index, numRuns: surface === 'cli' ? 2 : numRuns });
    }
    expect(failures).toBeGreaterThan(0);
  },
  120_000,
);
