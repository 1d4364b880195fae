// Finds the value that a field's name labels in text: in XML, YAML, a form, a log line or prose.
import type { Edit, Span } from '../../runtime/core/index.js';
import type { Field, Fields } from './fields.js';
import { WITHHELD } from './mark.js';

export interface Findings {
  fields: Fields;
  withheld: Map<string, Field>;
  /** A field that the reply names in a way that does not show where its value is. */
  loose?: Field;
  /** A field whose name is a part of a longer one, such as `max_salary`. */
  partial?: Field;
  /** A field that heads a column, whose values stand apart from its name. */
  column?: Field;
}

const CONTEXT_LENGTH = 80;
const LETTER = /[\p{L}\p{N}_-]/u;
const ELEMENT_START = /<(\/?)((?:[\w.-]+:)?)$/;
const ASSIGNMENT = /(?:\\*["'\]]|%5D|&quot;)?[ \t]{0,4}(=>|=|:|：)[ \t]*/iy;
const QUOTED = { '"': /(?:[^"\\]|\\.){0,100000}/sy, "'": /(?:[^'\\]|\\.){0,100000}/sy };
/** A credential's name in angle brackets may be only a placeholder, as in `Bearer <token>`. */
const PLAIN_CONTENT = /[^<>]*>(?:[^<]+|<!\[CDATA\[[^\]]*\]\]>)<\//y;
const FORM_VALUE = /[^&\r\n]*/y;
const WORD_VALUE = /[^&\s"'<>]*/y;
const TABLE_CELL = /(?:[,;\t|]|<t[hd][^<>]*>)[ "]*$/;
const NEXT_TABLE_CELL = /^[ "]*(?:[,;\t|]|<\/t[hd]>)/;

function findEnd(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

/** The rest of the line, and the lines below it that are indented further or are list items. */
function blockEnd(text: string, labelStart: number, start: number): number {
  const indent = labelStart - text.lastIndexOf('\n', labelStart) - 1;
  const lineEnd = (from: number): number => findEnd(/[^\r\n]*/y, text, from);
  let end = lineEnd(start);
  for (;;) {
    const content = findEnd(/\s*/y, text, end);
    const depth = content - text.lastIndexOf('\n', content) - 1;
    const isInside = depth > indent || (depth === indent && text.startsWith('- ', content));
    if (content >= text.length || !isInside) return end;
    end = lineEnd(content);
  }
}

function assignedValue(text: string, label: Span, isCredential: boolean): Span | undefined {
  ASSIGNMENT.lastIndex = label.end;
  const sign = ASSIGNMENT.exec(text)?.[1];
  if (!sign) return undefined;
  const start = ASSIGNMENT.lastIndex;
  const quote = text[start];
  if (quote === '"' || quote === "'")
    return { start: start + 1, end: findEnd(QUOTED[quote], text, start + 1) };
  // "Invalid token: expired" is a sentence, and a credential's name is too common to spoil it.
  if (isCredential)
    return sign === '=' ? { start, end: findEnd(WORD_VALUE, text, start) } : undefined;
  const end = sign === '=' ? findEnd(FORM_VALUE, text, start) : blockEnd(text, label.start, start);
  return { start, end };
}

/** The element's attributes and content. One that is never closed takes the rest of the text. */
function elementValue(text: string, name: string, end: number): Edit {
  const tagEnd = text.indexOf('>', end);
  if (text[tagEnd - 1] === '/')
    return { start: end, end: tagEnd + 1, text: `>${WITHHELD}</${name}>` };
  const close = text.indexOf(`</${name}>`, end);
  return { start: end, end: close < 0 ? text.length : close, text: `>${WITHHELD}` };
}

/** The edit that withholds the value that `mention` labels. A name with none goes in `findings`. */
export function scanMention(text: string, mention: Span, findings: Findings): Edit | undefined {
  const { start, end } = mention;
  const { fields } = findings;
  const label = text.slice(start, end);
  const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
  const after = text.slice(end, end + CONTEXT_LENGTH);
  const field = fields.labelled(label);
  if (!field) return undefined;
  if (LETTER.test(before.at(-1) ?? '') || LETTER.test(after[0] ?? '')) {
    if (!field.isCredential) findings.partial ??= fields.findNamed(before + label + after, [field]);
    return undefined;
  }
  // The last step of a path may be as common as `id`, and then the step before it must be near.
  if (field.steps.length > 1 && !fields.findNamed(before.replace(/[<>\s]+/g, ' ') + label, [field]))
    return undefined;

  const [tag, isClosing, prefix = ''] = ELEMENT_START.exec(before) ?? [];
  if (isClosing) return undefined;
  const isElement =
    tag &&
    /^[\s/>]/.test(after) &&
    (!field.isCredential || findEnd(PLAIN_CONTENT, text, end) > end);
  const value = isElement ? undefined : assignedValue(text, mention, field.isCredential);
  if (isElement || (value && value.end > value.start)) {
    findings.withheld.set(field.name, field);
    return value ? { ...value, text: WITHHELD } : elementValue(text, prefix + label, end);
  }
  if (field.isCredential || value) return undefined;
  findings.loose = field;
  const isCellStart = TABLE_CELL.test(before) || /(?:^|\n)\ufeff?"?$/.test(before);
  const isCellEnd = NEXT_TABLE_CELL.test(after) || /^"?\r?\n/.test(after);
  if (isCellStart && isCellEnd) findings.column = field;
  return undefined;
}
