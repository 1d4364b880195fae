// Path templates as frameworks and published documents spell them.
import { parameter, refused, TEXT, wireCase } from './case.js';

const path = (name, more = {}, schema = {}) =>
  parameter('path', name, { ...TEXT, ...schema }, { required: true, ...more });
const SPANS = { 'x-multi-segment': true };
const TREES = { pattern: 'orchards/[^/]+/trees/[^/]+' };

/** A GET whose one parameter is `p`. `wanted` is the path that goes out, or a refusal. */
const sends = (id, template, declared, value, wanted) =>
  wireCase(`template-${id}`, {
    at: `GET ${template}`,
    parameters: [declared].flat(),
    given: { p: value },
    expect: typeof wanted === 'string' ? { path: wanted } : wanted,
  });

export const templateCases = [
  ...['{+p}', '{p=**}', '{p+}', '{*p}', '{**p}', '{p*}', '{p...}', '{p:path}', '{p:.*}', '{p:*}']
    .concat('<path:p>', '*p')
    .map((spelling) => sends(spelling, `/x/${spelling}`, path('p'), 'a/b c', '/x/a/b%20c')),
  ...['{p=*}', '{p:int}', '{p:[a-z]{1,3}}', '{p:[^/]+}', '{p?}', '{{p}}', '<p>', '<int:p>'].map(
    (spelling) => sends(spelling, `/x/${spelling}`, path('p'), 'a/b', '/x/a%2Fb'),
  ),
  sends('declared-as-spelled', '/x/{p+}', path('p+'), 'a/b', '/x/a/b'),
  sends('undeclared', '/x/{p=racks/*}', [], 'racks/7', '/x/racks/7'),
  wireCase('template-undeclared-colon', {
    at: 'GET /x/:userId/:search',
    given: { userId: 'a' },
    expect: { path: '/x/a/:search' },
  }),
  sends('prefixed', '/x{/p}', path('p'), 'a', '/x/a'),
  sends('suffix', '/x/report{.p}', path('p'), 'csv', '/x/report.csv'),
  sends('dollar', '/workitems/$\u007bp}', path('p'), 'User Story', '/workitems/$User%20Story'),
  sends('google-verb', '/v1/{p=racks/*}:show', path('p'), 'racks/7', '/v1/racks/7:show'),
  sends('google-verb-in-value', '/v1/{p=racks/*}', path('p'), 'racks/7:x', '/v1/racks/7%3Ax'),
  sends('google-form', '/v1/{p=racks/*}', path('p'), 'racks/7/keys', refused('form racks/*')),
  sends('google-rest', '/v1/{p=b/*/o/**}', path('p'), 'b/1/o/x/y/z', '/v1/b/1/o/x/y/z'),
  sends('pattern', '/{p}', path('p', {}, TREES), 'orchards/e/trees/1', '/orchards/e/trees/1'),
  sends('pattern-is-whole', '/{p}', path('p', {}, TREES), 'orchards/e/trees/1/x', refused('form')),
  sends('catch-all-pattern', '/x/{p}', path('p', {}, { pattern: '.*' }), 'a/b', '/x/a/b'),
  sends('slash-in-class', '/x/{p}', path('p', {}, { pattern: '^[a-z/]+$' }), 'a/b', '/x/a%2Fb'),
  sends('arn', '/x/{p}', path('p', {}, { pattern: '^arn:.+/.+$' }), 'arn:a/b', '/x/arn%3Aa%2Fb'),
  sends('denied', '/x/{+p}', path('p', { 'x-multi-segment': false }), 'a/b', '/x/a%2Fb'),
  sends('scope', '/{p}/locks', path('p', { 'x-ms-skip-url-encoding': true }), '/s/1', '/s/1/locks'),
  sends('folder', '/x/{p}', path('p', SPANS), 'a/b/', '/x/a/b/'),
  sends('reserved', '/x/{p}', path('p', SPANS), 'a?b/c#d%', '/x/a%3Fb/c%23d%25'),
  sends('leading-slash', '/x/{p}', path('p', SPANS), '/a', refused('begins with a slash')),
  ...['a/../b', '..', 'a/./b', 'a//b', 'a/%2e%2e/b', 'a\\..\\b', 'a/..;/b', 'a/%2e%2e%2fb'].map(
    (value) =>
      sends(`climbs ${value}`, '/x/{p}', path('p', SPANS), value, refused('something else')),
  ),
  sends('odata', "/Files('{p}')", path('p'), "a')/x('b", "/Files('a%27%27%29%2Fx%28%27%27b')"),
  sends('odata-unquoted', "/A('k')/B({p})", path('p'), "o'n", "/A('k')/B(o%27n)"),
  sends('odata-spanning', "/F('{p}')", path('p', SPANS), "a/o'n", "/F('a/o%27%27n')"),
  sends('stray-brace', '/x/{p}/{y', path('p'), 'a', refused('no part of a {placeholder}')),
  wireCase('template-odata-two-keys', {
    at: "GET /Lines(order='{a}',line={b},note='{c}')",
    parameters: [path('a'), path('b'), path('c')],
    given: { a: "a'", b: "b'", c: "c'" },
    expect: { path: "/Lines(order='a%27%27',line=b%27,note='c%27%27')" },
  }),
  wireCase('template-resource-name-in-words', {
    at: 'GET /v1/{name}',
    parameters: [path('name', { description: 'Format: `projects/{project}/topics/{topic}`.' })],
    given: { name: 'projects/a/topics/b' },
    expect: { path: '/v1/projects/a/topics/b' },
  }),
];
