// What reads a request that holds a large file, and the deadline of a long transfer.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readFileBytes } from '../../runtime/client/request/file.js';
import { Deadline } from '../../runtime/core/deadline.js';
import { parseJson } from '../../runtime/core/json.js';

test('base64 is taken exactly when it is well formed', () => {
  const VALID = /^(?:[\w+/-]{4})*(?:[\w+/-]{2}(?:==)?|[\w+/-]{3}=?)?$/;
  const unit = fc.constantFrom(...'AAAAQz09+/-_= \n\t*Ł\0');
  const takes = (base64) => {
    try {
      return Boolean(readFileBytes({ source: 'scan' }, { base64 }));
    } catch {
      return false;
    }
  };
  fc.assert(
    fc.property(
      fc.string({ unit, maxLength: 9 }),
      (text) => takes(text) === VALID.test(text.replaceAll('\n', '')),
    ),
    { seed: 14, numRuns: 20_000 },
  );
});

test('numbers on both sides of a long string keep their digits', () => {
  const long = `"${'a'.repeat(70_000)}\\"\\\\"`;
  expect(parseJson(`[9007199254740993,${long}]`)[0]).toBe(9007199254740993n);
  expect(parseJson(`[${long},9007199254740993,${long}]`)[1]).toBe(9007199254740993n);
});

test('a deadline lasts while a file moves, and ends when it stalls', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const deadline = new Deadline(1000);
  for await (const _ of deadline.renewedBy(Array(5).fill(new Uint8Array(2 ** 20))))
    vi.advanceTimersByTime(900);
  expect(deadline.ending).toBeUndefined();
  vi.advanceTimersByTime(100);
  expect(deadline.ending).toBe('timeout');
});
