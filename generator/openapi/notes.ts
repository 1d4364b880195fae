// What was mended in a document, kept short: one line for each kind of fault.
import type { Place, Problem } from '../problems.js';

interface Located {
  /** Tells one occurrence from another. */
  address: string;
  place(): Place;
}

const MAX_SUBJECTS = 5;

export class Notes {
  readonly #kinds = new Map<string, Map<string, { where: Located; subject?: string }>>();

  /** `message` says what was wrong and what was done about it. `subject` names this occurrence. */
  add(where: Located, message: string, subject?: string): void {
    const found = this.#kinds.get(message) ?? new Map();
    this.#kinds.set(message, found.set(`${where.address} ${subject}`, { where, subject }));
  }

  summary(located: boolean): Problem[] {
    return [...this.#kinds].map(([message, found]) => {
      const occurrences = [...found.values()];
      const subjects = [...new Set(occurrences.flatMap(({ subject }) => subject ?? []))];
      const shown = subjects.slice(0, MAX_SUBJECTS).map((subject) => JSON.stringify(subject));
      if (subjects.length > MAX_SUBJECTS) shown.push('…');
      const details = [found.size > 1 && `${found.size} places`, shown.join(', ')].filter(Boolean);
      return {
        place: located ? occurrences[0]?.where.place() : undefined,
        message: details.length > 0 ? `${message} (${details.join(': ')})` : message,
      };
    });
  }
}
