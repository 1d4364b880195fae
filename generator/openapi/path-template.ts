// Path templates in the spellings that documents and frameworks use, as plain {placeholders}.

export interface PathTemplate {
  /** Every placeholder in it is `{name}`. */
  path: string;
  /** The form of each value that spans segments, such as `racks/*` or `**`, by name. */
  segments: Map<string, string>;
}

interface Placeholder {
  name: string;
  glob?: string | undefined;
}

/** Braces may nest once, for a pattern such as `{id:[0-9]{3}}`. */
const IN_BRACES = /\{\{([^{}]+)\}\}|\{((?:[^{}]|\{[\d,]*\})+)\}/g;
/** RFC 6570's operators that write a character of their own before the value. */
const PREFIXED = /^([/.;])([\w-]+)(\*?)$/;
/** A part of a pattern that can match no slash. */
const WITHIN_SEGMENT =
  /^(?:[\w@:~-]|\\[wd.-]|\[\^[^\]]*\/[^\]]*\]|\[(?!\^)(?:[^\]/\\]|\\[wd.-])*\]|[+*?]|\{[\d,]+\})+$/;

/**
 * The form of the values that a regular expression takes, if it says that they span segments. A
 * slash in a character class does not say so, and neither does one in an ARN or a URL, which
 * travels encoded. A bare `.*` is how a framework's catch-all route reaches its document.
 */
export function patternToGlob(written: string): string | undefined {
  if (/^\.[*+]\??$/.test(written)) return '**';
  const pattern = written.replace(/^\^|\$$/g, '').replaceAll('\\/', '/');
  const bare = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, (text) => 'x'.repeat(text.length));
  if (!bare.includes('/') || /\barn\b|:\/\//i.test(pattern)) return undefined;
  if (/[(|]|^\/|\/(?:[/?*+{]|$)/.test(bare)) return '**';
  let start = 0;
  const parts = bare.split('/').map(({ length }) => {
    const part = pattern.slice(start, start + length);
    start += length + 1;
    return /^[\w-]+$/.test(part) ? part : WITHIN_SEGMENT.test(part) ? '*' : '**';
  });
  return parts.join('/');
}

function readPlaceholder(text: string): Placeholder {
  // google.api.http: {name=racks/*}
  const [, field, glob] = /^([^=:]+)=(.*[/*].*)$/.exec(text) ?? [];
  if (field && glob) return { name: field, glob: glob === '*' ? undefined : glob };
  // A route's own constraint: {id:int}, {file:path}, {rest: .+}
  const [, constrained, rule] = /^\s*([\w.-]+)\s*:\s*(.+?)\s*$/.exec(text) ?? [];
  if (constrained && rule)
    return { name: constrained, glob: /^(?:path|\*+)$/.test(rule) ? '**' : patternToGlob(rule) };
  // Catch-alls: {+path}, {*path}, {**path}, {proxy+}, {path*}, {path...} and {*}
  const [, before = '', name = '', after = ''] =
    /^(\+|\*{1,2})?(.*?)(\+|\*|\.{3}|\?)?$/s.exec(text.trim()) ?? [];
  return { name: name || text, glob: before || (after && after !== '?') ? '**' : undefined };
}

/** Rewrites Flask's `<id>` and `<path:name>`, which no OpenAPI tool takes for placeholders. */
export const withBraces = (path: string): string =>
  path.replace(/(?<=^[^?#]*\/)<(?:(\w+):)?([\w-]+)>/g, (_, type, name) =>
    type === 'path' ? `{+${name}}` : `{${name}}`,
  );

/** `isDeclared` says whether a parameter has that very name, odd as it may look. */
export function readTemplate(
  written: string,
  isDeclared: (name: string) => boolean = () => false,
): PathTemplate {
  const segments = new Map<string, string>();
  const plain = (text: string): string => {
    if (/^[\w-]+$/.test(text) || /^[?&]/.test(text)) return `{${text}}`;
    const keepsName = isDeclared(text) && !/[/{]/.test(text);
    const [, sign, word, star] = (!keepsName && PREFIXED.exec(text)) || [];
    if (sign) return `${sign === ';' ? `;${word}=` : sign}${plain(`${word}${star}`)}`;
    if (!keepsName && /^[\w-]+(?:,[\w-]+)+$/.test(text)) return text.split(',').map(plain).join();
    const { name, glob } = readPlaceholder(text);
    if (glob) segments.set(keepsName ? text : name, glob);
    return `{${keepsName ? text : name}}`;
  };
  const path = withBraces(written)
    // Gin's *name.
    .replace(/(?<=\/)\*(\w*)$/, (whole, name) => (isDeclared(name || '*') ? `{${whole}}` : whole))
    // Express's :id, where no parameter says so. Any other word after a colon may be a verb.
    .replace(/(?<=^[^?#]*\/):(\w*(?:id|name|key|slug))(?=\/|$)/gi, '{$1}')
    .replace(IN_BRACES, (_, doubled, single) => plain(doubled ?? single));
  return { path, segments };
}
