import { expect, test } from 'vitest';
import { readPage } from '../support/manual.js';
import { rig } from './rig.js';

const page = readPage('docs/requests.md');
const rows = [
  ...page.matchAll(/^\| (\w+) \| (\w+) \| (true|false) \| `(.+?)` \| `(.+?)` \|/gm),
].map((match) => match.slice(1));

test.each(rows)(
  'the manual on %s, %s, explode %s: %s',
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
