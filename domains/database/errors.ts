import { CapsmithError } from 'capsmith/runtime';

/** What SQLite refused, as an error for the caller. Anything else passes through. */
export function explainSqliteError(error: unknown): unknown {
  const { code, message } = Object(error) as { code?: unknown; message: string };
  if (typeof code !== 'string' || !code.startsWith('SQLITE_')) return error;
  if (code.startsWith('SQLITE_CONSTRAINT')) {
    const plain = message
      .replace(/^NOT NULL constraint failed: (.*)/, 'A value is required for $1')
      .replace(/^CHECK constraint failed: is_(\w+)$/, 'A value does not fit its $1 column');
    return new CapsmithError(
      'conflict',
      `${plain}. Nothing was changed. database.table.describe gives the table's rules.`,
    );
  }
  if (code === 'SQLITE_TOOBIG')
    return new CapsmithError('too_large', `SQLite refused it: ${message}.`);
  if (/^SQLITE_(?:ERROR|MISMATCH|RANGE|READONLY$)/.test(code))
    return new CapsmithError('invalid_arguments', `SQLite refused it: ${message}.`);
  return new CapsmithError(
    'internal',
    `The store failed: ${message} (${code}). Check the disk and the files in SYNAPSE_DATA_DIR.`,
  );
}
