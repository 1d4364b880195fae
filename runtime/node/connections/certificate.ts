// Reads a client certificate, from PEM text or from a PEM or PKCS #12 file.
import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContext } from 'node:tls';
import type { ClientCertificate, Setting } from '../../core/connections.js';
import { CapsmithError } from '../../core/error.js';

const PEM = '-----BEGIN ';

function bytesOf({ name, value = '' }: Setting): Buffer {
  // A variable that was set on one line has its line breaks escaped.
  if (value.includes(PEM)) return Buffer.from(value.replaceAll('\\n', '\n'));
  try {
    return readFileSync(value);
  } catch (error) {
    throw new CapsmithError(
      'misconfigured',
      `${name} is neither PEM text nor a file that can be read (${Object(error).code}). Nothing was sent.`,
    );
  }
}

export function secureContextOf({
  certificate,
  key,
  passphrase,
}: ClientCertificate): SecureContext {
  const bytes = bytesOf(certificate);
  const parts = bytes.includes(PEM)
    ? { cert: bytes, key: key.value ? bytesOf(key) : bytes }
    : { pfx: bytes };
  try {
    return createSecureContext({ ...parts, passphrase: passphrase.value ?? '' });
  } catch (error) {
    throw new CapsmithError(
      'misconfigured',
      `The client certificate cannot be used (${(error as Error).message}). Check ${certificate.name}, ${key.name} and ${passphrase.name}. Nothing was sent.`,
    );
  }
}
