import { expect, test } from 'vitest';
import { rig } from './rig.js';

// Each row is a parameter named `c`: its place, style, explode, value, and what is sent.
const rows = [
  ['path', 'simple', 'false', '["a b","c/d"]', 'a%20b,c%2Fd'],
  ['path', 'label', 'true', '["a","b"]', '.a.b'],
  ['path', 'matrix', 'false', '["a","b"]', ';c=a,b'],
  ['query', 'form', 'true', '["a","b"]', 'c=a&c=b'],
  ['query', 'form', 'true', '{"x":1,"y":[2,3]}', 'x=1&y=2&y=3'],
  ['query', 'form', 'false', '["a,b","d"]', 'c=a%2Cb,d'],
  ['query', 'spaceDelimited', 'false', '["a","b"]', 'c=a%20b'],
  ['query', 'pipeDelimited', 'false', '["a","b"]', 'c=a%7Cb'],
  ['query', 'deepObject', 'true', '{"x":["a"]}', 'c%5Bx%5D%5B0%5D=a'],
  ['header', 'simple', 'true', '{"x":"a b"}', 'x=a b'],
  ['cookie', 'form', 'true', '"a;b"', 'c=a%3Bb'],
];

test.each(rows)(
  'a parameter in %s, %s, explode %s: %s',
  async (location, style, explode, value, wanted) => {
    const parameters = [{ in: location, name: 'c', style, explode: explode === 'true' }];
    const { url, headers } = await (
      await rig(location === 'path' ? 'GET /x/{c}' : 'GET /x', { parameters })
    ).sent({ c: JSON.parse(value) });
    expect({ header: headers.c, cookie: headers.cookie }[location] ?? url.slice('/x/'.length)).toBe(
      wanted,
    );
  },
);
