import { Mark } from '../../runtime/core/index.js';

/** What stands in a result for a value that the caller may not see. */
export const WITHHELD = '[withheld]';
export const ANY_WITHHELD = new Mark(WITHHELD);
