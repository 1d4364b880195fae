// What the client, the server and the generator all ask of addresses, methods and header names.

export const withoutEndSlash = (text: string): string => text.replace(/\/+$/, '');

export function httpUrl(text: string | undefined, base?: string): URL | undefined {
  const url = text !== undefined && URL.canParse(text, base) ? new URL(text, base) : undefined;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

export const isLoopback = (hostname: string): boolean =>
  /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(hostname);

export const isSecureUrl = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || isLoopback(hostname);

/** RFC 9110's token. */
export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

const READ_METHODS = new Set(['GET', 'HEAD', 'OPTIONS', 'TRACE', 'QUERY']);

/** Whether HTTP defines the method, given in upper case, as safe. */
export const isReadMethod = (method: string): boolean => READ_METHODS.has(method);
