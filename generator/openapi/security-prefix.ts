// The text that goes before an API key, which OpenAPI can only put in a scheme's description.

const WORD = `[A-Za-z][A-Za-z-]{1,29}`;
const QUOTE = '["\'`“”‘’*]+';
/** What stands for the key in an example. */
const PLACEHOLDER = String.raw`(?:<|&lt;|\{|\$\{?[A-Z]|\[(?![^\]]*\]\()|[Yy][Oo][Uu][Rr][_-]|[A-Z]{2,}_[A-Z]|[Xx]{4}|(?=[\w.-]*\d)[\w.-]{6})`;
const KNOWN_SCHEME = '[Bb]earer|[Tt]oken|JWT|[Aa]pi-?[Kk]ey|APIKey|Key|SSWS|OAuth';

const PATTERNS = [
  // prepended with "token", with required prefix "Token"
  new RegExp(
    String.raw`\b(?:[Pp]refix(?:ed)?|[Pp]repend(?:ed)?|[Pp]receded)\b[^.\n"'\`]{0,40}${QUOTE}(${WORD}) ?${QUOTE}`,
  ),
  // Enter 'Bearer' [space] and then your token; with the `Bearer ` prefix
  new RegExp(
    String.raw`${QUOTE}(${WORD}) ?${QUOTE} ?(?:\[space\]|prefix|(?:followed by|and|then) a space)`,
  ),
  /\b(?:[Pp]refix(?:ed)?|[Pp]repend(?:ed)?|[Pp]receded) (?:it )?(?:with |by )?(?:the word )?(Bearer|Token|JWT)\b/,
  // Authorization: Token token=<key>
  new RegExp(`(?:Authorization: ?|${QUOTE})(${WORD} [a-z_]{3,12}=)${PLACEHOLDER}`),
  new RegExp(`Authorization: ?(${WORD}) ${PLACEHOLDER}`),
  new RegExp(`(?:^|: |${QUOTE})(${KNOWN_SCHEME}) ${PLACEHOLDER}`),
  new RegExp(String.raw`\b(Bearer) (?:scheme\b|${PLACEHOLDER})`),
];

const DENIAL =
  /\b(?:without|no|not|don't|never|omit|automatically)\b[^.\n]{0,40}(?:prefix|prepend|bearer)|(?:prefix|bearer)[^.\n]{0,40}\b(?:automatically|not (?:needed|required))/i;
const MAX_DESCRIPTION_LENGTH = 4000;

/** Such as `token `, for a key in the Authorization header. Nothing if the text is not plain. */
export function prefixIn(description = ''): string | undefined {
  const text = description.slice(0, MAX_DESCRIPTION_LENGTH);
  if (DENIAL.test(text)) return undefined;
  const found = PATTERNS.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  // Basic needs encoding, and a prefix that ends in a hyphen is a part of the key.
  if (!found || /^basic$|-$/i.test(found)) return undefined;
  return found.endsWith('=') ? found : `${found} `;
}
