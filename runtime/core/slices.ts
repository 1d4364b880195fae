// Long work on a large reply, done in slices so that other calls run in between.
import { sleep } from './sleep.js';

/** Work that yields wherever it may be interrupted. */
export type Sliced<Value> = Generator<void, Value, void>;

/** How many characters or bytes to handle between two yields. */
export const SLICE_LENGTH = 2 ** 18;

const SLICES_IN_A_TURN = 8;

export function runAtOnce<Value>(work: Sliced<Value>): Value {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** It counts slices and not time, since a Worker's clock stands still while code runs. */
export async function runInTurns<Value>(work: Sliced<Value>): Promise<Value> {
  for (let count = 1; ; count++) {
    const step = work.next();
    if (step.done) return step.value;
    if (count % SLICES_IN_A_TURN === 0) await sleep();
  }
}
