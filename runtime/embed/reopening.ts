// Something that opens on first use, and again after it has been closed or has failed to open.
export class Reopening<Opened extends { close(): Promise<void> }> {
  readonly #open: () => Promise<Opened>;
  #opened: Promise<Opened> | undefined;

  constructor(open: () => Promise<Opened>) {
    this.#open = open;
  }

  get(): Promise<Opened> {
    this.#opened ??= this.#open().catch((error) => {
      this.#opened = undefined;
      throw error;
    });
    return this.#opened;
  }

  async close(): Promise<void> {
    const opened = this.#opened;
    this.#opened = undefined;
    // The call that failed to open it has already been told why.
    await (await opened?.catch(() => undefined))?.close();
  }
}
