// AWS Signature Version 4.
import { AwsV4Signer } from 'aws4fetch';
import type { LiveCredential, LiveParts } from '../../runtime/client/index.js';
import { getUrl, readWholeBody, setHeader } from '../../runtime/client/index.js';
import type { AwsCredential, WireRequest } from '../../runtime/core/index.js';
import { CapsmithError } from '../../runtime/core/index.js';

/** A proxy on the way may change it, and the signature would then be wrong. */
const UNSIGNED_HEADER = 'accept-encoding';
const ADDED_HEADERS = [
  'Authorization',
  'X-Amz-Date',
  'X-Amz-Security-Token',
  'X-Amz-Content-Sha256',
];

export function createSigner(
  credential: AwsCredential,
  { env, address }: LiveParts,
): LiveCredential {
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  const { service } = credential;
  const region = credential.region ?? read(credential.regionVariable);
  // The library reads the region from the names of AWS's own hosts, and would guess for any other.
  if (!region && !new URL(address.origin).hostname.endsWith('.amazonaws.com'))
    throw new CapsmithError(
      'misconfigured',
      `Nothing was sent: the signature needs a region. Set ${credential.regionVariable}, or region under auth in the manifest.`,
    );
  const settings = {
    service,
    region,
    accessKeyId: read(credential.accessKeyIdVariable) ?? '',
    secretAccessKey: read(credential.variable) ?? '',
    sessionToken: read(credential.sessionTokenVariable),
    cache: new Map<string, ArrayBuffer>(),
  };
  // S3 takes a payload that is not signed, so a large file need not be read first.
  const readSignedBody = ({ body }: WireRequest) =>
    service === 's3' ? undefined : readWholeBody(body);
  const finish = async (request: WireRequest): Promise<WireRequest> => {
    const { headers: signed } = await new AwsV4Signer({
      ...settings,
      method: request.method,
      url: getUrl(request),
      headers: [...request.headers].flatMap(([key, pair]) =>
        key === UNSIGNED_HEADER ? [] : [pair],
      ),
      body: (await readSignedBody(request)) as string | Uint8Array<ArrayBuffer> | undefined,
    }).sign();
    const headers = new Map(request.headers);
    for (const name of ADDED_HEADERS) {
      const value = signed.get(name);
      if (value) setHeader(headers, name, value);
    }
    return { ...request, headers };
  };
  return { lease: async () => ({ fields: [], finish }) };
}
