/** `text` as one word that bash, zsh and fish all read back unchanged. */
export function shellWord(text: string): string {
  if (/^[\w@+:,./-][\w@%+=:,./-]*$/.test(text)) return text;
  // Inside single quotes fish gives a backslash a meaning, so it goes outside them, as a quote
  // does.
  return `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}
