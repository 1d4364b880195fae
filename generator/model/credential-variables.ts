// The variables that each type of credential reads.
import type { Api, Credential, CredentialVariable } from '../../runtime/core/declarations.js';

type Listed = Omit<CredentialVariable, 'name'> & { name: string | undefined };

const plain = (name: string | undefined, purpose: string): Listed => ({
  name,
  purpose,
  secret: false,
});
const secret = (name: string | undefined, purpose: string): Listed => ({
  name,
  purpose,
  secret: true,
});
const obtaining = (listed: Listed): Listed => ({ ...listed, obtains: true });

function listAll(credential: Credential): Listed[] {
  const { variable } = credential;
  switch (credential.type) {
    case 'bearer':
      return [secret(variable, 'the bearer token')];
    case 'basic':
      return [secret(variable, 'user:password')];
    case 'key':
      return [
        secret(variable, `the key that is sent as "${credential.name}" in the ${credential.in}`),
      ];
    case 'oauth2': {
      const client = [
        plain(credential.clientIdVariable, "the OAuth client's id"),
        secret(credential.clientSecretVariable, "the OAuth client's secret"),
      ];
      const { grant = 'client_credentials' } = credential;
      return [
        secret(variable, 'a ready OAuth access token, if you have one'),
        ...(grant === 'client_credentials' ? client.map(obtaining) : client),
        obtaining(plain(credential.usernameVariable, 'the user name')),
        obtaining(secret(credential.passwordVariable, 'the password')),
        obtaining(secret(credential.refreshTokenVariable, 'the refresh token')),
      ];
    }
    case 'session': {
      const values = credential.values.flatMap(({ path, fixed }) => {
        if (!('variable' in fixed)) return [];
        return (fixed.secret === false ? plain : secret)(
          fixed.variable,
          `the login's "${path.join('.')}"`,
        );
      });
      return [...values.map(obtaining), secret(variable, 'a ready session, if you have one')];
    }
    case 'aws':
      return [
        obtaining(plain(credential.accessKeyIdVariable, 'the AWS access key id')),
        obtaining(secret(variable, 'the AWS secret access key')),
        secret(credential.sessionTokenVariable, 'the AWS session token, if there is one'),
        plain(credential.region ? undefined : credential.regionVariable, 'the AWS region'),
      ];
    case 'certificate':
      return [
        obtaining(plain(credential.certificateVariable, 'the client certificate, or its path')),
        secret(variable, "the certificate's key, or its path"),
        secret(credential.passphraseVariable, "the key's passphrase, if it has one"),
      ];
  }
}

export const listCredentialVariables = (credential: Credential): CredentialVariable[] =>
  listAll(credential).filter((each): each is CredentialVariable => each.name !== undefined);

export const listCredentialSecrets = ({ credentials }: Api): string[] =>
  Object.values(credentials)
    .flatMap(listCredentialVariables)
    .flatMap((each) => (each.secret ? each.name : []));

const mapValues = <Value>(record: Record<string, Value>, change: (value: Value) => Value) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

/** The APIs as the runtime takes them, in which each credential lists its variables. */
export function declareApis(apis: Record<string, Api>): Record<string, Api> {
  const declare = (each: Credential) => ({ ...each, variables: listCredentialVariables(each) });
  return mapValues(apis, (api) => ({ ...api, credentials: mapValues(api.credentials, declare) }));
}
