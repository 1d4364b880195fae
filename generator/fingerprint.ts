import { createHash } from 'node:crypto';

/** A short name for `text`, the same on any machine. */
export const fingerprint = (text: string): string =>
  createHash('sha256').update(text).digest('hex').slice(0, 8);
