import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { keyIn, rig } from './rig.js';

const LIST = ['blue', 'black', 'brown'];
const RGB = { R: 100, G: 200, B: 150 };
const SEEDED = { seed: 20270102, numRuns: 150 };
const anyText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'./%2e&=+;,#?[]\\ é') }),
);

describe('styles', () => {
  // biome-ignore format: a table
  test.each([
    ['path', 'simple', false, '/x/blue', '/x/blue,black,brown', '/x/R,100,G,200,B,150'],
    ['path', 'simple', true, '/x/blue', '/x/blue,black,brown', '/x/R=100,G=200,B=150'],
    ['path', 'label', false, '/x/.blue', '/x/.blue,black,brown', '/x/.R,100,G,200,B,150'],
    ['path', 'label', true, '/x/.blue', '/x/.blue.black.brown', '/x/.R=100.G=200.B=150'],
    ['path', 'matrix', false, '/x/;c=blue', '/x/;c=blue,black,brown', '/x/;c=R,100,G,200,B,150'],
    ['path', 'matrix', true, '/x/;c=blue', '/x/;c=blue;c=black;c=brown', '/x/;R=100;G=200;B=150'],
    ['query', undefined, undefined, '/x?c=blue', '/x?c=blue&c=black&c=brown', '/x?R=100&G=200&B=150'],
    ['query', 'form', false, '/x?c=blue', '/x?c=blue,black,brown', '/x?c=R,100,G,200,B,150'],
    ['query', 'spaceDelimited', undefined, '/x?c=blue', '/x?c=blue%20black%20brown', '/x?c=R%20100%20G%20200%20B%20150'],
    ['query', 'pipeDelimited', false, '/x?c=blue', '/x?c=blue%7Cblack%7Cbrown', '/x?c=R%7C100%7CG%7C200%7CB%7C150'],
    ['query', 'pipeDelimited', true, '/x?c=blue', '/x?c=blue&c=black&c=brown', '/x?R=100&G=200&B=150'],
    ['query', 'tabDelimited', false, '/x?c=blue', '/x?c=blue%09black%09brown', '/x?c=R%09100%09G%09200%09B%09150'],
    ['query', 'deepObject', undefined, '/x?c=blue', '/x?c%5B0%5D=blue&c%5B1%5D=black&c%5B2%5D=brown', '/x?c%5BR%5D=100&c%5BG%5D=200&c%5BB%5D=150'],
    ['header', undefined, undefined, 'blue', 'blue,black,brown', 'R,100,G,200,B,150'],
    ['header', 'simple', true, 'blue', 'blue,black,brown', 'R=100,G=200,B=150'],
    ['cookie', 'form', false, 'c=blue', 'c=blue,black,brown', 'c=R,100,G,200,B,150'],
    ['cookie', undefined, undefined, 'c=blue', 'c=blue; c=black; c=brown', 'R=100; G=200; B=150'],
    ['cookie', 'cookie', undefined, 'c=blue', 'c=blue; c=black; c=brown', 'R=100; G=200; B=150'],
  ])('%s %s, explode %s', async (location, style, explode, ...wanted) => {
    const { sent } = await rig(location === 'path' ? 'GET /x/{c}' : 'GET /x', { parameters: [{ in: location, name: 'c', style, explode }] });
    const got = [];
    for (const c of ['blue', LIST, RGB]) {
      const { url, headers } = await sent({ c });
      got.push({ header: headers.c, cookie: headers.cookie }[location] ?? url);
    }
    expect(got).toEqual(wanted);
  });

  // biome-ignore format: a table
  test.each([
    ['a comma inside an item', { explode: false }, ['a,b', 'c'], 'c=a%2Cb,c'],
    ['a big integer', {}, 9007199254740993n, 'c=9007199254740993'],
    ['the empty string', {}, '', 'c='],
    ['a list inside an exploded object', {}, { tag: ['a', 'b'], n: 0 }, 'tag=a&tag=b&n=0'],
    ['objects in a list', {}, [{ a: 1 }], 'c=%7B%22a%22%3A1%7D'],
    ['deep nesting', { style: 'deepObject' }, { a: [{ b: false }] }, 'c%5Ba%5D%5B0%5D%5Bb%5D=false'],
    ['JSON text', { contentType: 'application/json' }, 'a', 'c=%22a%22'],
    ['JSON null', { contentType: 'application/json' }, null, 'c=null'],
    ['a form', { contentType: 'application/x-www-form-urlencoded' }, { a: 'b c', d: 1 }, 'c=a%3Db%2520c%26d%3D1'],
    ['plain text', { contentType: 'text/plain' }, 'a b', 'c=a%20b'],
    ['reserved characters', { allowReserved: true }, 'a/b:c=d%2F%zz&e+f#[é', 'c=a/b:c=d%2F%25zz%26e%2Bf%23%5B%C3%A9'],
    ['a whole form', { in: 'querystring', contentType: 'application/x-www-form-urlencoded' }, { a: 'b c', d: [1, 2] }, 'a=b%20c&d=1&d=2'],
    ['a whole JSON query', { in: 'querystring', contentType: 'application/json' }, { a: 1 }, '%7B%22a%22%3A1%7D'],
  ])('a query takes %s', async (_, parameter, c, query) => {
    const { sent } = await rig('GET /x', { parameters: [{ in: 'query', name: 'c', ...parameter }] });
    expect((await sent({ c })).url).toBe(`/x?${query}`);
  });

  test('any text reaches the server as itself, in one segment, pair and cookie', async () => {
    const parameters = ['path', 'query', 'cookie'].map((location) => ({
      in: location,
      name: 'v',
      argument: location,
    }));
    const { sent } = await rig('GET /a/{v}/z', { parameters });
    const roundTrip = async (text) => {
      fc.pre(!/^\.{0,2}$/.test(text));
      const { url, headers } = await sent({ path: text, query: text, cookie: text });
      const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
      expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', text, 'z']);
      expect([...searchParams]).toEqual([['v', text]]);
      expect(headers.cookie.split(/[;=]/).map(decodeURIComponent)).toEqual(['v', text]);
    };
    await fc.assert(fc.asyncProperty(anyText, roundTrip), SEEDED);
  });

  test('joined items can be told apart again', async () => {
    const { sent } = await rig('GET /x', {
      parameters: [{ in: 'query', name: 'v', explode: false }],
    });
    const roundTrip = async (v) => {
      expect(
        (await sent({ v })).url.slice('/x?v='.length).split(',').map(decodeURIComponent),
      ).toEqual(v);
    };
    await fc.assert(fc.asyncProperty(fc.array(anyText, { minLength: 1 }), roundTrip), SEEDED);
  });

  test('an omitted argument with an inherited name is not sent', async () => {
    const { sent } = await rig('GET /x', {
      parameters: ['constructor', 'toString'].map((name) => ({ in: 'query', name })),
    });
    expect((await sent()).url).toBe('/x');
  });

  test('half of a surrogate pair is refused', async () => {
    const { failure } = await rig('GET /x', { parameters: [{ in: 'query', name: 'q' }] });
    expect(await failure({ q: '\ud83d' })).toMatchObject({ code: 'invalid_arguments' });
  });
});

describe('paths', () => {
  const parameters = [
    { in: 'path', name: 'id' },
    { in: 'query', name: 'q' },
  ];

  test.each([
    ['/calls/{id}.json', '/calls/7.json?q=a'],
    ['/{id}/{id}:run', '/7/7:run?q=a'],
    ['/files/{id}#lock', '/files/7?q=a'],
    ['/files/{id}?beta=true', '/files/7?beta=true&q=a'],
    ['/files?id={id}&q={q}', '/files?id=7&q=a'],
    ['/files/{id}{?q}', '/files/7?q=a'],
    ['/files/{id}?q=a', '/files/7?q=a'],
    ['/año fiscal/a%20b/100%/{id}', '/a%C3%B1o%20fiscal/a%20b/100%25/7?q=a'],
    ['files/{id}/', '/files/7/?q=a'],
  ])('%s', async (template, url) => {
    expect((await (await rig(`GET ${template}`, { parameters })).sent({ id: 7, q: 'a' })).url).toBe(
      url,
    );
  });

  test("the base URL's path and query are kept", async () => {
    const { sent } = await rig('GET /x/{id}', { parameters, basePath: '/v1/?version=2' });
    expect((await sent({ id: 7, q: 'a' })).url).toBe('/v1/x/7?version=2&q=a');
  });

  test.each([
    ['/x/{a}/y', {}, { a: '' }],
    ['/x/{a}/y', {}, { a: '.' }],
    ['/x/{a}/y', {}, { a: ['..'] }],
    ['/x/{a}/y', {}, { a: [] }],
    ['/x/{a}/y', {}, { a: null }],
    ['/x/{a}/y', {}, {}],
    ['/x/{a}.json', {}, { a: '' }],
    ['/x/.{a}', {}, { a: ['.'] }],
    ['/x/{a}{b}', {}, { a: ['.'], b: ['.'] }],
    ['/x/{a}', { style: 'label', explode: true }, { a: ['', ''] }],
    ['/x/{a}', { allowReserved: true }, { a: '%2e%2E' }],
    ['/x/{a}', { allowReserved: true }, { a: '..;v=1' }],
  ])('%s %j refuses %j', async (template, parameter, input) => {
    const { failure, requests } = await rig(`GET ${template}`, {
      parameters: ['a', 'b'].map((name) => ({ in: 'path', name, ...parameter })),
    });
    expect(await failure(input)).toMatchObject({ code: 'invalid_arguments' });
    expect(requests).toEqual([]);
  });
});

describe('headers and cookies', () => {
  test.each([
    [{ in: 'header' }, 'a\nb', 'line break'],
    [{ in: 'header' }, ['a', 'b\r'], 'line break'],
    [{ in: 'header' }, 'a\0', 'cannot carry'],
    [{ in: 'header' }, '日本', 'Latin-1'],
    [{ in: 'cookie', style: 'cookie' }, 'a; admin=1', 'semicolon'],
  ])('%j refuses %j', async (parameter, note, why) => {
    const { failure, requests } = await rig('GET /x', {
      parameters: [{ name: 'note', ...parameter }],
    });
    expect((await failure({ note })).message).toMatch(new RegExp(`^note .*${why}`));
    expect(requests).toEqual([]);
  });

  test('a header is not percent-encoded, and JSON in one is ASCII', async () => {
    const parameters = [
      { in: 'header', name: 'plain' },
      { in: 'header', name: 'json', contentType: 'application/json' },
    ];
    const { headers } = await (await rig('GET /x', { parameters })).sent({
      plain: '"é" a/b',
      json: { path: '/日' },
    });
    expect(headers).toMatchObject({ plain: '"é" a/b', json: '{"path":"/\\u65e5"}' });
  });

  test('a parameter may choose Accept, but not the framing', async () => {
    const parameters = ['accept', 'Content-Length'].map((name, index) => ({
      in: 'header',
      name,
      argument: `a${index}`,
    }));
    const { headers } = await (await rig('POST /x', { parameters })).sent({
      a0: 'text/csv',
      a1: 99,
    });
    expect(headers).toMatchObject({ accept: 'text/csv', 'content-length': '0' });
  });
});

describe('a value that would vanish', () => {
  const cases = ['query', 'header', 'cookie'].flatMap((location) =>
    [[], {}, null, [null], { ids: [] }].map((value) => [location, value]),
  );

  test.each(cases)(
    'in the %s, %j is left out of a read and refused on a write',
    async (location, filter) => {
      const parameters = [{ in: location, name: 'filter' }];
      const { url, headers } = await (await rig('GET /x', { parameters })).sent({ filter });
      expect([url, headers.filter, headers.cookie]).toEqual(['/x', undefined, undefined]);
      const { failure, requests } = await rig('DELETE /x', { parameters });
      expect((await failure({ filter })).message).toMatch(/^filter .* would vanish/);
      expect(requests).toEqual([]);
    },
  );
});

describe('what the app sets itself', () => {
  const env = { TOKEN: 'the-real-key', TENANT: 'north-tenant' };
  const tenant = (location, name = 'tenant') => ({
    in: location,
    name,
    fixed: { variable: 'TENANT' },
  });

  test.each([
    [{ in: 'query' }, { api_key: 'x' }],
    [{ in: 'query' }, { API_KEY: 'x' }],
    [{ in: 'query' }, { 'api.key': 'x' }],
    [{ in: 'query' }, { 'tenant[]': 'x' }],
    [{ in: 'query' }, { tenant: { ne: 'x' } }],
    [{ in: 'query' }, { kind: 'all' }],
    [{ in: 'query', name: 'where', style: 'deepObject' }, { org: 'x' }],
    [{ in: 'query', name: 'where', style: 'deepObject' }, 'x'],
    [{ in: 'querystring' }, { tenant: 'x' }],
    [{ in: 'querystring' }, 'a=1&%74enant=x'],
    [{ in: 'cookie' }, { tenant: 'x' }],
    [{ in: 'header', name: 'Cookie' }, 'a=1; tenant=x'],
    [{ in: 'header', name: 'TENANT' }, 'x'],
  ])('%j cannot override it with %j', async (parameter, value) => {
    const fixed = [
      tenant('query'),
      tenant('query', 'where[org]'),
      tenant('cookie'),
      tenant('header'),
    ];
    const parameters = [...fixed, { name: 'filter', argument: 'value', ...parameter }];
    const { failure, requests } = await rig('GET /x?kind=own', {
      parameters,
      env,
      api: keyIn('query', 'api_key'),
    });
    expect((await failure({ value })).message).toMatch(
      /^value would set .* which this app sets itself/,
    );
    expect(requests).toEqual([]);
  });

  test('a sibling key is no clash', async () => {
    const parameters = [
      tenant('query', 'where[org]'),
      { in: 'query', name: 'where', style: 'deepObject' },
    ];
    const { url } = await (await rig('GET /x', { parameters, env })).sent({ where: { organ: 1 } });
    expect(decodeURI(url)).toBe('/x?where[org]=north-tenant&where[organ]=1');
  });

  test('no object, however its keys are spelt, changes the key that the server reads', async () => {
    const parameters = [{ in: 'query', name: 'v', allowReserved: true }];
    const { call, requests } = await rig('GET /x', { parameters, env, api: keyIn('query', 'k') });
    const text = fc.string({ unit: fc.constantFrom('k', '&k=', '=', '%6B', '#', '%26') });
    const attempt = (v) =>
      call({ v }).then(
        () => true,
        ({ code }) => code === 'invalid_arguments',
      );
    await fc.assert(fc.asyncProperty(fc.dictionary(text, text), attempt), SEEDED);
    expect(requests.length).toBeGreaterThan(50);
    for (const { url } of requests)
      expect(new URL(url, 'http://127.0.0.1').searchParams.getAll('k')).toEqual([env.TOKEN]);
  });

  test('a fixed variable that is unset stops the call', async () => {
    const { failure } = await rig('GET /x', {
      api: { headers: { 'X-Tenant': { variable: 'TENANT' } } },
    });
    expect(await failure()).toMatchObject({
      code: 'misconfigured',
      message: expect.stringContaining('TENANT is not set'),
    });
  });
});
