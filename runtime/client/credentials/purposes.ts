// What each of a credential's variables holds, in words for `init` and `doctor`.
import type { Credential, OAuthCredential } from '../../core/declarations.js';

type Purpose = [variable: string, holds: string];

function oauthPurposes(credential: OAuthCredential): Purpose[] {
  const all: [string | undefined, string][] = [
    [credential.variable, 'a ready OAuth access token, if you have one'],
    [credential.clientIdVariable, "the OAuth client's id"],
    [credential.clientSecretVariable, "the OAuth client's secret"],
    [credential.usernameVariable, 'the user name'],
    [credential.passwordVariable, 'the password'],
    [credential.refreshTokenVariable, 'the refresh token'],
  ];
  return all.filter((each): each is Purpose => each[0] !== undefined);
}

/** Variables that few need, such as a key's passphrase, are among them. */
export function purposesOf(credential: Credential): Purpose[] {
  const { variable } = credential;
  switch (credential.type) {
    case 'bearer':
      return [[variable, 'the bearer token']];
    case 'basic':
      return [[variable, 'user:password']];
    case 'key':
      return [[variable, `the key that is sent as "${credential.name}" in the ${credential.in}`]];
    case 'oauth2':
      return oauthPurposes(credential);
    case 'session':
      return [
        ...credential.values.flatMap(({ path, fixed }): Purpose[] =>
          'variable' in fixed ? [[fixed.variable, `the login's "${path.join('.')}"`]] : [],
        ),
        [variable, 'a ready session, if you have one'],
      ];
    case 'aws':
      return [
        [credential.accessKeyIdVariable, 'the AWS access key id'],
        [variable, 'the AWS secret access key'],
        [credential.sessionTokenVariable, 'the AWS session token, if there is one'],
        ...(credential.region ? [] : [[credential.regionVariable, 'the AWS region'] as Purpose]),
      ];
    case 'certificate':
      return [
        [credential.certificateVariable, 'the client certificate, or its path'],
        [variable, "the certificate's key, or its path"],
        [credential.passphraseVariable, "the key's passphrase, if it has one"],
      ];
  }
}
