// A result carries each feature's own state under symbols, which are no part of what a caller gets.
import { expect } from 'vitest';

const hasState = (value) =>
  value?.kind !== undefined && Object.getOwnPropertySymbols(value).length > 0;
const withoutState = (value) =>
  hasState(value) ? Object.fromEntries(Object.entries(value)) : value;

expect.addEqualityTesters([
  function (one, other, testers) {
    if (!hasState(one) && !hasState(other)) return undefined;
    return this.equals(withoutState(one), withoutState(other), testers);
  },
]);
