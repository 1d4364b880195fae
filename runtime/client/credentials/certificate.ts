// A client certificate, which the connections show when the API's server asks for one.
import type { CertificateCredential } from '../../core/declarations.js';
import { httpUrl } from '../../core/http-syntax.js';
import type { LiveCredential, LiveParts } from './live.js';

export async function clientCertificate(
  { certificateVariable, variable, passphraseVariable }: CertificateCredential,
  { api, env, address, transport }: LiveParts,
): Promise<LiveCredential> {
  const setting = (name: string) => ({ name, value: env[name]?.trim() || undefined });
  const certificate = {
    certificate: setting(certificateVariable),
    key: setting(variable),
    passphrase: setting(passphraseVariable),
  };
  // RFC 8705: an issuer may bind its tokens to the same certificate.
  const issuers = Object.values(api.credentials).flatMap((each) =>
    each.type === 'oauth2' && each.tokenUrlChosen
      ? (httpUrl(each.tokenUrl ?? each.discoveryUrl)?.origin ?? [])
      : [],
  );
  for (const origin of new Set([address.origin, ...issuers]))
    await transport.useCertificate(origin, certificate);
  return { lease: async () => ({ fields: [] }) };
}
