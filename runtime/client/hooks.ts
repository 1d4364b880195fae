// What plug-ins may add to the HTTP client.
import type { RoutedCall } from '../core/call.js';
import type { CredentialSource } from '../core/credential-source.js';
import type { Api, Credential, ReplySettings } from '../core/declarations.js';
import { Hook } from '../core/keys.js';
import type { Result } from '../core/result.js';
import type { LiveCredential, LiveParts } from './credentials/live.js';

/** A type of credential that the app obtains or computes as it runs. */
export interface CredentialKind {
  type: Credential['type'];
  /** Is called once for each credential of this type and each address that it is used at. */
  open(credential: Credential, parts: LiveParts): Promise<LiveCredential>;
}

/** Reads a reply whose endpoint names this `format`. */
export interface ReplyFormat {
  format: ReplySettings['format'];
  /** Gives JSON text. It throws an error whose first line says what is wrong with `text`. */
  read(text: string, settings: ReplySettings): Promise<string>;
}

/** Sees each successful reply, a handler's too. It throws if the reply is really a failure. */
export type ReplyCheck = (result: Result, call: RoutedCall, api: Api) => Promise<Result> | Result;

export const CREDENTIAL_KINDS = new Hook<CredentialKind>('credential kinds');
/** Asked in order, after the user's own, for a caller's own credential. */
export const CREDENTIAL_SOURCES = new Hook<CredentialSource>('credential sources');
export const REPLY_FORMATS = new Hook<ReplyFormat>('reply formats');
export const REPLY_CHECKS = new Hook<ReplyCheck>('reply checks');
