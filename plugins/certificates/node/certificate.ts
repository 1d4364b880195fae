// Reads a client certificate, from PEM text or from a PEM or PKCS #12 file.
import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContext } from 'node:tls';
import type { LiveParts } from '../../../runtime/client/index.js';
import { CapsmithError, type CertificateCredential, httpUrl } from '../../../runtime/core/index.js';

const PEM = '-----BEGIN ';

function refuse(why: string): never {
  throw new CapsmithError('misconfigured', `${why} Nothing was sent.`);
}

function readCertificate(
  { certificateVariable, variable, passphraseVariable }: CertificateCredential,
  env: LiveParts['env'],
): SecureContext {
  const readBytes = (name: string): Buffer | undefined => {
    const value = env[name]?.trim();
    try {
      // A variable that was set on one line has its line breaks escaped.
      if (value?.includes(PEM)) return Buffer.from(value.replaceAll('\\n', '\n'));
      return value ? readFileSync(value) : undefined;
    } catch (error) {
      refuse(`${name} is neither PEM text nor a file that can be read (${Object(error).code}).`);
    }
  };
  const cert = readBytes(certificateVariable);
  const parts = cert?.includes(PEM) ? { cert, key: readBytes(variable) ?? cert } : { pfx: cert };
  try {
    return createSecureContext({ ...parts, passphrase: env[passphraseVariable]?.trim() ?? '' });
  } catch (error) {
    refuse(
      `The client certificate cannot be used (${(error as Error).message}). Check ${certificateVariable}, ${variable} and ${passphraseVariable}.`,
    );
  }
}

export async function useCertificate(
  credential: CertificateCredential,
  { api, env, address, transport }: LiveParts,
  shown: Map<string, string>,
): Promise<void> {
  const connections = await transport.connect();
  if (!connections.useCertificate) refuse('This host cannot show a client certificate.');
  const name = credential.certificateVariable;
  // RFC 8705: an issuer may bind its tokens to the same certificate.
  const issuers = Object.values(api.credentials).flatMap((each) =>
    each.type === 'oauth2' && each.tokenUrlChosen
      ? (httpUrl(each.tokenUrl ?? each.discoveryUrl)?.origin ?? [])
      : [],
  );
  for (const origin of [address.origin, ...issuers]) {
    const taken = shown.get(origin) ?? name;
    if (taken !== name)
      refuse(
        `${origin} is shown the certificate in ${taken}, and cannot also be shown that in ${name}.`,
      );
    shown.set(origin, name);
    connections.useCertificate(origin, readCertificate(credential, env));
  }
}
