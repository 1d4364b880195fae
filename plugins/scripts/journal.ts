// What a script has been told. A repeat of the script is told the same, up to its last write, so it
// takes the same path and makes none of its writes twice.
import type { WriteOutcome } from '../../runtime/core/index.js';
import type { Answer, Chance } from './sandbox.js';

export interface Entry {
  /** The call as the script wrote it. */
  request: string;
  /** Only a list has more than one. */
  answers: Answer[];
  /** Absent if nothing was written. */
  outcome?: WriteOutcome;
  /** A person allowed it once, so a repeat cannot send it again either. */
  wasApproved?: boolean;
  /** The handle of the file that it downloaded. */
  file?: string;
}

export interface SavedJournal extends Chance {
  entries: Entry[];
  /** Base64, by handle. */
  files: Record<string, string>;
  notes: string[];
}

const MAX_JOURNAL_CHARACTERS = 8_000_000;

export const isUnrepeatable = (entry: Entry): boolean =>
  Boolean(entry.outcome || entry.wasApproved);

export class Journal {
  readonly chance: Chance;
  readonly times: number[] = [];
  /** The entries of the earlier run that this one has not come to. */
  readonly #earlier: Entry[];
  readonly #isRepeat: boolean;
  readonly #entries: Entry[] = [];
  #room = MAX_JOURNAL_CHARACTERS;
  #isBroken = false;

  constructor(saved: SavedJournal | undefined) {
    this.chance = { seed: saved?.seed ?? crypto.randomUUID(), times: saved?.times ?? [] };
    this.#isRepeat = saved !== undefined;
    this.#earlier = [...(saved?.entries ?? [])];
  }

  takeEarlier(request: string): Entry | undefined {
    const index = this.#earlier.findIndex((entry) => entry.request === request);
    return index < 0 ? undefined : this.#earlier.splice(index, 1)[0];
  }

  hasEarlierWrite(path: string): boolean {
    return this.#earlier.some(({ request, outcome }) => outcome && request.startsWith(`${path} `));
  }

  /** Whether that much more can be kept. Once it is not, nothing more is. */
  reserve(characters: number): boolean {
    this.#room -= characters;
    return this.#room >= 0;
  }

  add(entry: Entry): void {
    if (this.reserve(entry.request.length)) this.#entries.push(entry);
    else if (isUnrepeatable(entry)) this.#isBroken = true;
  }

  /**
   * The entries up to the last unrepeatable one, or nothing if they were too many to keep. Later reads are
   * sent again, and so are the calls that failed if the script has failed.
   */
  listEntries(hasFailed: boolean): Entry[] | undefined {
    if (this.#isBroken) return undefined;
    const kept = [...this.#entries, ...this.#earlier].filter(
      ({ answers, outcome }) => outcome || !hasFailed || answers.at(-1)?.kind !== 'error',
    );
    // A read may give something new each time, and then no answer would ever cover the next write.
    if (this.#isRepeat && !hasFailed) return kept;
    return kept.slice(0, kept.findLastIndex(isUnrepeatable) + 1);
  }
}
