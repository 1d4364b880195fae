// The text that goes before an API key, which OpenAPI can only put in a scheme's description.

const WORD = `(?![Yy]our |[Tt]he |[Aa]n )[A-Za-z][A-Za-z-]{1,29}`;
const QUOTE = '(?:["\'`“”‘’*]+|</?code>)';
/** What stands for the key in an example. */
const PLACEHOLDER = String.raw`(?:<(?!/|br)|&lt;|\{|\$\{?[A-Z]|\[(?![^\]]*\]\()|[Yy][Oo][Uu][Rr][_A-Z-]|[A-Z]{2,}[_:][A-Z]|[Xx]{4}|(?=[\w.-]*\d)[\w.-]{6})`;
const KNOWN_SCHEME = '[Bb]earer|[Tt]oken|JWT|[Aa]pi-?[Kk]ey|APIKey|Key|SSWS|OAuth';

/** In another header, these could as well describe how the key itself begins. */
const INSTRUCTIONS = [
  // prepended with "token", with required prefix "Token"
  String.raw`\b(?:[Pp]refix(?:ed)?|[Pp]repend(?:ed)?|[Pp]receded|(?:start|begin)s? with(?=[^.\n]*followed by))\b[^.\n"'\`]{0,40}${QUOTE}(${WORD}) ?${QUOTE}`,
  // Enter 'Bearer' [space] and then your token; with the `Bearer ` prefix
  String.raw`${QUOTE}(${WORD}) ?${QUOTE} ?(?:\[space\]|prefix|(?:followed by|and|then) a space)`,
  String.raw`\b(?:[Pp]refix(?:ed)?|[Pp]repend(?:ed)?|[Pp]receded) (?:it )?(?:with |by )?(?:the word )?(Bearer|Token|JWT)\b`,
  String.raw`\b(?:[Pp]refix|[Pp]repend|[Pp]recede)[^.\n]{0,30} (?:with|by) (${WORD}),? (?:and|followed by) a space`,
];

/** With no quotes, only a compound is taken for a scheme: GenieKey {key}, Acme-Auth-Key [key]. */
const BARE_EXAMPLE = String.raw`(?:^|: |\bform(?:at)? )([A-Z][A-Za-z-]{1,24}(?:Key|Token|-[a-z]*(?:key|token))) ${PLACEHOLDER}`;

const listExamples = (header: string): string[] => [
  // Authorization: Token token=<key>
  `(?:${header}: ?|${QUOTE})(${WORD} [a-z_]{3,12}=)${PLACEHOLDER}`,
  `${header}: ?(${WORD}) ${PLACEHOLDER}`,
  `(?:^|: |${QUOTE})(${KNOWN_SCHEME}) ${PLACEHOLDER}`,
  // A whole value in quotes, such as `Acme-Key your-key`
  String.raw`(?:^|[\s(])${QUOTE}(${WORD}) (?=${PLACEHOLDER})(?:[<{[][^\n]{1,40}?|\S{1,80}?)${QUOTE}`,
  String.raw`\b(Bearer) (?:scheme\b|${PLACEHOLDER})`,
];

const DENIAL =
  /\b(?:without|no(?! (?:formato|cabe|campo|header))|not|don't|never|omit|automatically)\b[^.\n]{0,40}(?:prefix|prepend|bearer)|(?:prefix|bearer)[^.\n]{0,40}\b(?:automatically|not (?:needed|required))/i;
const MAX_DESCRIPTION_LENGTH = 4000;

/**
 * Such as `token `, for a key in `header`. Nothing if the text is not plain. `names` are what else
 * the document calls the scheme.
 */
export function findPrefix(
  description = '',
  header = 'Authorization',
  names: string[] = [],
): string | undefined {
  const text = description.slice(0, MAX_DESCRIPTION_LENGTH);
  // "Without a bearer token" speaks of a request that has no credential.
  if (DENIAL.test(text.replace(/without an? (?:valid )?bearer token/gi, ''))) return undefined;
  const isAuthorization = /^authorization$/i.test(header);
  const patterns = isAuthorization
    ? [...INSTRUCTIONS, ...listExamples('[Aa]uthorization'), BARE_EXAMPLE]
    : listExamples(header.replace(/\W/g, '.'));
  const found = patterns.map((pattern) => new RegExp(pattern).exec(text)?.[1]).find(Boolean);
  // A "bearer token" in this header is what RFC 6750 defines.
  if (!found)
    return isAuthorization && /bearer/i.test([text, ...names].join()) ? 'Bearer ' : undefined;
  // Basic needs encoding, and a prefix that ends in a hyphen is a part of the key.
  if (/^basic$|-$/i.test(found) || found.toLowerCase() === header.toLowerCase()) return undefined;
  return found.endsWith('=') ? found : `${found} `;
}
