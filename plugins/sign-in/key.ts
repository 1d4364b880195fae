// The name of a stored sign-in. It is apart from the rest, so that looking for one loads no OAuth.

export const signInKey = (api: string, address: string, person: string): string =>
  `sign-in:${api} ${address} ${person}`;
