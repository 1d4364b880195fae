// What stands in a result for a value that the caller may not see.

export const WITHHELD = '[withheld]';

/** The mark as a caller may send it back, which can be inside an address. */
export const ANY_WITHHELD = /\[withheld\]|%5Bwithheld%5D/i;
