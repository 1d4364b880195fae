// Text, one UTF-16 unit at a time.

/** One UTF-16 unit as the escape that JSON, JavaScript and quoted YAML all read. */
export const escapeUnit = (unit: string): string =>
  `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** For text that was cut, perhaps inside a surrogate pair. */
export const withoutHalfPair = (text: string): string => text.replace(/[\ud800-\udbff]$/, '');
