import { expect, test } from 'vitest';
import { nearestName } from '../../runtime/core/suggestion.js';

const IDS = ['create', 'enable', 'list'].map((action) => `event.special_event.${action}`);

test.for([
  ['event.special_event.lsit', 'event.special_event.list'],
  ['event.specialEvents.create', 'event.special_event.create'],
  ['event_special_event_list', 'event.special_event.list'],
  ['event.special_event.delete', undefined],
  ['event.special_event.disable', undefined],
])('%s suggests %s', ([typed, meant]) => {
  expect(nearestName(typed, IDS)).toBe(meant);
});

test("nor is one tool's name a slip for that of its opposite", () => {
  expect(nearestName('scheduler_task_delete', ['scheduler_task_create'])).toBeUndefined();
  expect(nearestName('scheduler_task_craete', ['scheduler_task_create'])).toBe(
    'scheduler_task_create',
  );
});
