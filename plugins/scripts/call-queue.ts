// Runs a script's calls side by side, up to a limit, and gathers those that wait for a person.
import { CapsmithError } from '../../runtime/core/error.js';
import type { Write } from './write-list.js';

const MAX_CALLS_AT_ONCE = 16;

interface Unconfirmed {
  call: Write;
  resolve(isConfirmed: boolean): void;
  reject(error: Error): void;
}

export class CallQueue {
  isAsking = false;
  /** How many calls were never sent, because the script ended first. */
  dropped = 0;
  readonly #onChange: () => void;
  #waiting: (() => Promise<void>)[] = [];
  #unconfirmed: Unconfirmed[] = [];
  /** Calls that have been answered by the person, and wait for a place to go on. */
  #answered: Unconfirmed[] = [];
  #running = 0;
  #isClosed = false;
  #wasDeclined = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get isIdle(): boolean {
    return this.#running === 0 && this.#unconfirmed.length === 0;
  }

  /** Every call that can run has, so all that wait together can be one question. */
  get isReadyToAsk(): boolean {
    return this.#running === 0 && this.#unconfirmed.length > 0 && !this.isAsking;
  }

  /** `work` must not reject. */
  add(work: () => Promise<void>): void {
    if (this.#isClosed) this.dropped++;
    else this.#waiting.push(work);
    this.#fill();
  }

  /**
   * A running call gives up its place until the person has answered. One refusal stands for all.
   */
  confirm(call: Write): Promise<boolean> {
    if (this.#wasDeclined) return Promise.resolve(false);
    return new Promise((resolve, reject) => {
      this.#unconfirmed.push({ call, resolve, reject });
      this.#running--;
      if (this.#isClosed) this.close();
      this.#fill();
      this.#onChange();
    });
  }

  async ask(question: (calls: Write[]) => Promise<boolean>): Promise<void> {
    this.isAsking = true;
    this.#wasDeclined = !(await question(this.#unconfirmed.map(({ call }) => call)).catch(
      () => false,
    ));
    this.isAsking = false;
    this.#answered.push(...this.#unconfirmed.splice(0));
    this.#fill();
  }

  close(): void {
    const unsent = [...this.#unconfirmed.splice(0), ...this.#answered.splice(0)];
    this.#isClosed = true;
    this.dropped += this.#waiting.splice(0).length + unsent.length;
    this.#running += unsent.length;
    for (const { reject } of unsent)
      reject(new CapsmithError('cancelled', 'The script has ended.'));
  }

  #fill(): void {
    while (this.#running < MAX_CALLS_AT_ONCE) {
      const answered = this.#answered.shift();
      const work = answered ? undefined : this.#waiting.shift();
      if (!answered && !work) return;
      this.#running++;
      answered?.resolve(!this.#wasDeclined);
      work?.().then(() => {
        this.#running--;
        this.#fill();
        this.#onChange();
      });
    }
  }
}
