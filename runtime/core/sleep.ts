/** With no time given, it waits for the event loop's next turn. */
export const sleep = (ms?: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, ms));
