/** `thread.ts` as one script, with QuickJS inside it. `scripts/compile.mjs` makes it. */
export declare const source: string;
