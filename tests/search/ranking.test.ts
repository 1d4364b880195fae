import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { listDomains } from '../../plugins/search/catalog-tools.js';
import { createMatcher } from '../../plugins/search/matcher.js';
import { Ranker } from '../../plugins/search/ranker.js';
import { readSteps } from '../../plugins/search/request.js';
import { toTerms } from '../../plugins/search/words.js';

const entry = (id, summary, more = {}) => ({
  id,
  summary,
  description: '',
  mutates: !/\.(?:get|list|watch)$/.test(id),
  risk: 'normal' as const,
  required: {},
  names: '',
  takes: '',
  returns: '',
  ...more,
});
const resource = (kind, update = {}) => [
  entry(`yard.${kind}.create`, `Create a ${kind}`),
  entry(`yard.${kind}.delete`, `Delete a ${kind}`, { needs: [[kind]] }),
  entry(`yard.${kind}.get`, `Get a ${kind}`, { needs: [[kind]] }),
  entry(`yard.${kind}.list`, `List ${kind}s`, { yields: { [kind]: 1 } }),
  entry(`yard.${kind}.update`, `Update a ${kind}`, { needs: [[kind]], ...update }),
];
const ranker = new Ranker(
  [
    ...resource('boat', { takes: 'name archived berth id', mayNeed: [['berth']] }),
    ...['berth', 'client', 'dock', 'permit', 'crew', 'workorder'].flatMap((kind) => resource(kind)),
    entry('yard.boat.watch', 'Watch boats', { yields: { boat: 1 } }),
    entry('old.boat.list', 'List boats (v1)', { deprecated: true, yields: { boat: 1 } }),
    entry('yard.boat_engine.restart', "Restart a boat's engine", { needs: [['boat']] }),
    entry('yard.permit_attachment.list', "List a permit's attachments", { needs: [['permit']] }),
    entry('user.me.get', 'Get the current authenticated user'),
  ].sort((one, other) => (one.id < other.id ? -1 : 1)),
);
const find = (query, count) => ranker.rank(query, count).found.map(({ id }) => id);

describe('one search', () => {
  test.each([
    ['a verb that is an argument', 'archive a boat', 1, ['boat.update']],
    ['the read before a change', 'edit a permit', 3, ['permit.update', 'permit.get']],
    ['both steps', 'delete a dock and create a permit', 2, ['dock.delete', 'permit.create']],
    ['a step that says "it"', 'create a dock, then delete it', 2, ['dock.create', 'dock.delete']],
    ['a step with no verb', 'list docks and permits', 2, ['dock.list', 'permit.list']],
    ["a body field's look-up", "change the boat's berth", 4, ['boat.update', 'berth.list']],
    ['a synonym', 'list customers', 1, ['client.list']],
    ['a phrase', 'get rid of the dock', 1, ['dock.delete']],
    ['two words written as one', 'create a work order', 1, ['workorder.create']],
    ['a noun that stems like a verb', 'show permit attachments', 1, ['permit_attachment.list']],
  ])('finds %s', (_, query, count, wanted) => {
    expect(find(query, count)).toEqual(expect.arrayContaining(wanted.map((id) => `yard.${id}`)));
  });

  test('puts deprecated and streaming twins behind, unless one is asked for', () => {
    expect(find('show boats', 3).filter((id) => /^old|watch/.test(id))).toEqual([]);
    expect(find('watch the boats', 1)).toEqual(['yard.boat.watch']);
  });

  test('takes "I" and "my" for the current user only when nothing else is meant', () => {
    expect(find('I want to see my boats', 3)).not.toContain('user.me.get');
    expect(find('Who am I?', 1)).toEqual(['user.me.get']);
  });

  test('knows a miss, though its verb matches', () => {
    expect(ranker.rank('list my zebras', 10).isMiss).toBe(true);
    expect(ranker.rank('list my boats', 10).isMiss).toBe(false);
  });
});

test('asking for settings asks for no change', () => {
  expect(readSteps('show the notification settings')[0].intents).toEqual(['read']);
});

test('every term of a text is found in it, and no part of a word is', () => {
  const word = fc.constantFrom(
    ...`copies possibility relational hoping dying skies agreed listPullRequests snake_case APIKeys
        v2 Größe cafés данные 請求書の一覧 ID取得 한국어 x`.split(/\s+/),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 6 }), fc.constantFrom(' ', '\n', '-'), (words, gap) => {
      const description = words.join(gap);
      const match = createMatcher([entry('q.q.q', ''), entry('q.q.q', '', { description })]);
      for (const term of toTerms(description))
        expect(match(term, true).scores.map(Boolean)).toEqual([false, true]);
      for (const part of ['cop', 'quest', 'gro', 'анные'])
        expect(match(part, true).scores).toEqual([0, 0]);
    }),
    { seed: 1 },
  );
});

test('the instructions name the largest domains, however many there are', () => {
  const domains = Array.from({ length: 500 }, (_, size): [string, number] => [`d${size}`, size]);
  const text = listDomains(domains);
  expect(text).toMatch(/^Domains: d499, d498, .* and \d+ more\.$/);
  expect(text.length).toBeLessThan(1100);
});

test('"download" finds a write of that name, and leaves other writes behind the reads', () => {
  const charts = new Ranker([
    entry('yard.chart.delete', 'Delete a downloaded chart'),
    entry('yard.chart.download', 'Download a chart to the plotter'),
    entry('yard.chart.get', 'Get a chart'),
    entry('yard.chart.list', 'List charts'),
  ]);
  const found = charts.rank('download a chart', 4).found.map(({ id }) => id);
  expect(found[0]).toBe('yard.chart.download');
  expect(found.slice(1, 3).sort()).toEqual(['yard.chart.get', 'yard.chart.list']);
});
