import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../support/mcp.js';
import { buildApp, read, scratchProject } from '../support/project.js';
import { linkToolkit, typeErrors } from '../support/typecheck.js';
import { documentOf, edit, replying, snapshot } from './shop.js';

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const string = { type: 'string' };
const AWKWARD = '@ts-expect-error */ throw 1; /* ` $& \\ | <b>x</b> \u2028 " \u202e --> [a](b)';

const SCHEMAS = {
  Pet: object(
    { kind: string },
    {
      required: ['kind'],
      oneOf: [ref('Cat'), ref('Dog')],
      discriminator: { propertyName: 'kind' },
    },
  ),
  Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' } })] },
  Dog: { allOf: [ref('Pet'), object({ friends: { type: 'array', items: ref('Pet') } })] },
  Json: {
    anyOf: [
      string,
      { type: 'array', items: ref('Json') },
      { type: 'object', additionalProperties: ref('Json') },
    ],
  },
  Ping: { anyOf: [ref('Pong'), string] },
  Pong: { anyOf: [ref('Ping'), { type: 'number' }] },
  Itself: { allOf: [ref('Itself'), object({ a: string })] },
  'my-thing': string,
  my_thing: { type: 'number' },
  '2fa': { type: 'boolean' },
  Everything: object(
    {
      id: { type: 'integer', format: 'int64' },
      grid: { type: 'array', items: { type: ['array', 'null'], items: { type: 'number' } } },
      either: object(
        { a: string, b: string },
        { anyOf: [{ required: ['a'] }, { required: ['b'] }] },
      ),
      counts: object({ label: string }, { additionalProperties: { type: 'number' } }),
      state: { type: 'string', enum: [AWKWARD, 'plain'], description: AWKWARD },
      [AWKWARD]: string,
      odd: object({ ['__proto__']: string }),
      '50%': object({ '%zz': { type: ['string', 'null'] } }, { required: ['%zz'] }),
      ...Object.fromEntries(
        ['Pet', 'Json', 'Ping', 'Itself', 'my-thing', 'my_thing', '2fa'].map((name) => [
          name,
          ref(name),
        ]),
      ),
    },
    { required: ['id'] },
  ),
};

const PROJECT = {
  'api.json': documentOf(
    {
      '/things': {
        post: {
          summary: AWKWARD,
          description: `${AWKWARD}${'😀'.repeat(2000)}`,
          requestBody: {
            required: true,
            content: { 'application/json': { schema: object({ thing: ref('Everything') }) } },
          },
          responses: replying(ref('Everything')),
        },
        get: {
          parameters: [{ name: 'page', in: 'query', schema: { type: 'integer' } }],
          responses: replying(object({ data: { type: 'array', items: ref('Cat') } })),
        },
      },
      '/picture': {
        get: { responses: replying({ type: 'string', format: 'binary' }, 'image/png') },
      },
    },
    SCHEMAS,
  ),
  'manifests/zoo/app.yaml': `name: zoo
version: 2.0.0
api:
  openapi: ../../api.json
  operations:
    POST /things: { id: class.thing.create }
    GET /things: { id: types.thing.list, paging: { style: page, argument: page, items: data } }
    GET /picture: { id: con.picture.get }
`,
  'manifests/zoo/keeper.yaml': `domain: keeper
capabilities:
  keeper.greeting.get:
    description: Greet a keeper.
    handler: true
    input:
      name: { type: string, default: world }
      badge: { type: integer, format: int64 }
    output: { type: object, required: [greeting], properties: { greeting: { type: string } } }
`,
  'domains/keeper/index.ts': `import type { DomainFactory } from 'capsmith/runtime';
import type { KeeperHandlers } from '../../generated/zoo/handlers.js';
const create: DomainFactory<KeeperHandlers> = () => ({
  handlers: { keeperGreetingGet: ({ name, badge }) => ({ greeting: name.toUpperCase() + (badge satisfies number | bigint | undefined) }) },
});
export default create;
`,
};

const usage = (service) => `import { createService } from '${service}';
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const exactly = <Wanted>() => <Found>(found: Found, ..._: Same<Found, Wanted> extends true ? [] : [never]) => found;
export async function use() {
  const zoo = createService({ access: 'read' });
  const thing = await zoo.classThingCreate({ thing: { id: '9007199254740993', either: { a: 'x' }, counts: { label: 'x', n: 1 }, Json: [{ a: [] }] } });
  exactly<number | string>()(thing.id);
  exactly<(number[] | null)[] | undefined>()(thing.grid);
  exactly<string | undefined>()(thing['my-thing']);
  exactly<number | undefined>()(thing.my_thing);
  exactly<string | null>()(thing['50%']!['%zz']);
  exactly<string | undefined>()(thing.Pet?.kind);
  exactly<Uint8Array>()((await zoo.conPictureGet()).bytes);
  exactly<string>()((await zoo.keeperGreetingGet({}, { confirmed: true })).greeting);
  for await (const cat of zoo.iterate.typesThingList()) exactly<number | undefined>()(cat.lives);
  // @ts-expect-error one of a and b is needed
  await zoo.classThingCreate({ thing: { id: 1, either: {} } });
  // @ts-expect-error not one of the choices
  await zoo.classThingCreate({ thing: { id: 1, state: 'other' } });
  // @ts-expect-error it takes no arguments
  await zoo.conPictureGet({ size: 1 });
  await zoo.close();
}
`;

let built = '';
let files = {};
beforeAll(async () => {
  built = scratchProject(PROJECT);
  await buildApp(built, 'zoo');
  files = Object.fromEntries(
    Object.entries(snapshot(built)).filter(([path]) => !path.startsWith('build/')),
  );
});

function userProject(packageJson) {
  const folder = scratchProject({
    ...files,
    'package.json': packageJson,
    'use.ts': usage('./generated/zoo/service.js'),
  });
  linkToolkit(folder);
  return folder;
}

describe.concurrent('generated code', () => {
  const strictest = {
    verbatimModuleSyntax: true,
    exactOptionalPropertyTypes: true,
    noUnusedLocals: true,
    erasableSyntaxOnly: true,
  };
  test.each([
    ['an ES module project', { type: 'module' }, strictest],
    ['a CommonJS project', {}, {}],
    ['a project with the old resolver', {}, { module: 'CommonJS' }],
    ['a bundled project', {}, { module: 'ESNext', moduleResolution: 'bundler' }],
  ])('has the right types in %s', async (_, packageJson, options) => {
    expect(await typeErrors(userProject(packageJson), undefined, options)).toBe('');
  });

  test.each([
    ['an ES module project', { type: 'module' }, 'NodeNext'],
    ['a CommonJS project', {}, 'Node16'],
    ['a project with the old resolver', {}, 'CommonJS'],
  ])(
    'the built package has the same types in %s, with no other package',
    async (_, packageJson, module) => {
      const folder = scratchProject({ 'package.json': packageJson, 'use.ts': usage('zoo') });
      cpSync(join(built, 'build/zoo'), join(folder, 'node_modules/zoo'), { recursive: true });
      expect(await typeErrors(folder, ['use.ts'], { module })).toBe('');
    },
  );

  test.each([
    ['missing', 'keeperGreetingGet:', 'keeperGreetingList:', /keeperGreetingGet/],
    [
      'mistyped',
      '({ name, badge }) => ({ greeting: name',
      '() => ({ greeting: 1, other: name',
      /'number' is not assignable to type 'string'/,
    ],
  ])(
    'fails to compile with a %s handler, even one that names no type',
    async (_, from, to, error) => {
      const folder = userProject({ type: 'module' });
      edit(folder, 'domains/keeper/index.ts', from, to);
      edit(folder, 'domains/keeper/index.ts', ': DomainFactory<KeeperHandlers>', '');
      const errors = await typeErrors(folder, ['generated']);
      expect(errors).toContain('generated/zoo/factories/keeper.ts');
      expect(errors).toMatch(error);
    },
  );

  test("keeps a document's text as data, in the source and in the build", async () => {
    const { tools } = await import(pathToFileURL(join(built, 'generated/zoo/tools/class.ts')).href);
    const client = await connect(join(built, 'build/zoo/main.mjs'));
    const listed = (await client.tools()).find(({ name }) => name === 'class_thing_create');
    for (const { description, inputSchema } of [tools[0], listed]) {
      expect(description).toContain('*/ throw 1; /*');
      expect(description.length).toBeLessThanOrEqual(2048);
      expect(description.isWellFormed()).toBe(true);
      expect(inputSchema.properties.thing.properties.state.enum).toEqual([AWKWARD, 'plain']);
    }
    expect(Object.keys(tools[0].inputSchema.properties.thing.properties.odd.properties)).toEqual([
      '__proto__',
    ]);
    for (const [path, text] of Object.entries(files))
      if (path.startsWith('generated/')) expect(text, path).not.toMatch(/[\u2028\u202e]/);
  });

  test('keeps markup out of the matrix, and device names out of the files', () => {
    const row = read(built, 'generated/zoo/CAPABILITIES.md')
      .split('\n')
      .find((line) => line.includes('class.thing.create'));
    expect(row.replace(/\\./g, '').split('|')).toHaveLength(14);
    expect(row.replace(/\\./g, '')).not.toMatch(/[<[]/);
    expect(Object.keys(files)).toContain('generated/zoo/tools/con_.ts');
  });
});
