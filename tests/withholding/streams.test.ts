// A streamed reply is masked and withheld item by item.
import { expect, test } from 'vitest';
import { getData } from '../../runtime/core/result.js';
import { ITEMS, rig } from '../http/rig.js';

const TOKEN = 'horse-battery';
const record = JSON.stringify({ salario: 52000, echo: TOKEN });
const shown = { salario: '[withheld]', echo: '[masked]' };

test.each([
  ['application/x-ndjson', `${record}\n${record}\n`, (item) => item],
  ['text/event-stream', `data: ${record}\n\ndata: ${record}\n\n`, (item) => item.data],
])('%s, item by item and as one list', async (type, body, recordOf) => {
  const { call } = await rig('GET /staff', {
    env: { TOKEN },
    capability: { withhold: ['salario'] },
    respond: () => ({ headers: { 'content-type': type }, body }),
  });
  const items = [];
  for await (const item of (await call({}, ITEMS)).items) items.push(item);
  expect(items.map(getData).map(recordOf)).toEqual([shown, shown]);
  expect(items[0].meta.notes).toHaveLength(2);
  expect(getData(await call()).map(recordOf)).toEqual([shown, shown]);
});
