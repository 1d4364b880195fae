// Work that is not done twice.

/** For work that one run asks for several times, and that `subject` alone decides. */
export function perObject<T>(): (subject: object, work: () => T) => T {
  const known = new WeakMap<object, T>();
  return (subject, work) => known.get(subject) ?? (known.set(subject, work()).get(subject) as T);
}

/** Keeps the result for each text, since a document uses few words many times over. */
export function memoised<Result extends object | string | boolean>(
  read: (text: string) => Result,
): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => results.get(text) ?? (results.set(text, read(text)).get(text) as Result);
}
