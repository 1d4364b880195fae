// Capabilities as a script calls them: `api.<id>(arguments): result`, in as few tokens as will do.
import {
  type Capability,
  isRecord,
  type JsonSchema,
  listAlternatives,
  shorten,
  type Tool,
} from '../../runtime/core/index.js';
import { nameResumeArgument } from '../paging/index.js';
import {
  FILE,
  printField,
  printList,
  printLiteral,
  printTypeName,
  printUnion,
} from './notation.js';
import { toTerms } from './words.js';

export interface Described {
  capability: Capability;
  tool: Tool;
  /** The outline of its result. */
  returns?: string;
  deprecated?: boolean;
}

const MAX_ARGUMENTS_LENGTH = 1200;
const MAX_DEPTH = 4;
const MAX_CHOICES = 16;
const MAX_NOTE_LENGTH = 120;
/** What the notes on one capability's optional arguments may take together. */
const MAX_OPTIONAL_NOTES_LENGTH = 500;
const MAX_SUMMARY_LENGTH = 160;
const MIN_SHARED_LENGTH = 60;
/** Words that argument descriptions use without saying anything. */
const EMPTY_TERMS = toTerms(
  `name id identifier unique number value given specified optional required filter only show return
   result item page size whether set use used get list new which will not`,
);
const MIN_TELLING_TERMS = 3;
/** These change what a caller must send, however short the description is. */
const FORMATTING = /base64|separated|encoded|seconds|cents|deprecated/i;

/** Nothing in it can end a comment. */
const toOneLine = (text: string, most: number): string =>
  shorten(text.replace(/\s+/g, ' ').replaceAll('*/', '* /').trim(), most);

/** As many whole sentences as fit, without the name and "(optional)" that often open them. */
function abridge(description: string): string {
  const text = toOneLine(description.replace(/^\w+ \(optional\) (?:is )?/, ''), MAX_NOTE_LENGTH);
  return text.length > MAX_NOTE_LENGTH ? text.replace(/(?<=.{20})\. (?!.*\. ).*$/, '') : text;
}

function printType(schema: JsonSchema, depth: number, noteOn?: (name: string) => string): string {
  if (schema.enum) {
    const shown = schema.enum.slice(0, MAX_CHOICES).map(printLiteral);
    return printUnion(schema.enum.length > MAX_CHOICES ? [...shown, '…'] : shown);
  }
  const { properties = {}, required = [], items, additionalProperties: rest } = schema;
  const hasFields = Object.keys(properties).length > 0;
  const alternatives = listAlternatives(schema).map((each) => printType(each, depth));
  if (!hasFields && alternatives.some((type) => type !== 'any')) return printUnion(alternatives);
  const types = [schema.type ?? []].flat();
  // A long integer may also be sent as digits, which a reader need not be told.
  const meant = /int64$/.test(schema.format ?? '') && types.includes('integer');
  return printUnion(
    (meant ? types.filter((type) => type !== 'string') : types).map((type) => {
      if (type === 'array') return printList(printType(items ?? {}, depth));
      if (type !== 'object') return printTypeName(type);
      if (!hasFields)
        return isRecord(rest) ? `Record<string, ${printType(rest, depth)}>` : 'object';
      if (depth === 0) return '{…}';
      const fields = Object.entries(properties).map(
        ([name, property]) =>
          printField(name, printType(property, depth - 1), !required.includes(name)) +
          (noteOn?.(name) ?? ''),
      );
      return `{${fields.join(', ')}}`;
    }),
  );
}

/** What an argument's name and type leave unsaid. */
function writeNote(name: string, schema: JsonSchema, known: Set<string>): string {
  const { description = '', format = '' } = schema;
  if (/^(?:date|time)/.test(format)) return format;
  const said = new Set(toTerms(name));
  const telling = toTerms(description).filter((term) => !known.has(term) && !said.has(term));
  const tells = !schema.enum && !schema.properties && new Set(telling).size >= MIN_TELLING_TERMS;
  if (tells || FORMATTING.test(description)) return abridge(description);
  return schema.default
    ? toOneLine(`default ${printLiteral(schema.default)}`, MAX_NOTE_LENGTH)
    : '';
}

function printArguments({ id, title, inputSchema: listed }: Tool, { input }: Capability): string {
  // A script cannot pass a bookmark, and a single call gets its name from `nextPage`.
  const { [nameResumeArgument(input)]: _, ...properties } = listed.properties ?? {};
  const inputSchema = { ...listed, properties };
  const { required = [] } = listed;
  if (Object.keys(properties).length === 0) return '';
  const known = new Set([...EMPTY_TERMS, ...toTerms(`${id} ${title}`)]);
  let depth = MAX_DEPTH;
  while (depth > 1 && printType(inputSchema, depth).length > MAX_ARGUMENTS_LENGTH) depth--;
  let room = MAX_OPTIONAL_NOTES_LENGTH;
  return printType(inputSchema, depth, (name) => {
    const note = writeNote(name, properties[name] ?? {}, known);
    if (!note || (!required.includes(name) && note.length > room)) return '';
    if (!required.includes(name)) room -= note.length;
    return ` /* ${note} */`;
  });
}

function printSignature(described: Described): string {
  const { capability, tool, returns = 'unknown', deprecated } = described;
  const { id, mutates, risk, destructive, paging } = capability;
  const remarks = [
    toOneLine(tool.title, MAX_SUMMARY_LENGTH).replace(/\.$/, ''),
    deprecated && 'Deprecated',
    destructive ? 'Destructive' : mutates && 'Mutates',
    risk === 'high' && 'High risk',
    returns === FILE && 'In a script, upload it as it is, or await readBase64(it)',
    paging && `Paged: .all(arguments) gives every item${paging.items ? ` of ${paging.items}` : ''}`,
  ];
  return `api.${id}(${printArguments(tool, capability)}): ${returns} // ${remarks.filter(Boolean).join('. ')}`;
}

/** One line for each capability, after one for each result that several of them share. */
export function printSignatures(described: Described[]): string[] {
  const toItem = (returns = ''): string => returns.replace(/\[\]$/, '');
  const items = described.map(({ returns }) => toItem(returns));
  const shared = [...new Set(items)].filter(
    (item) => item.length >= MIN_SHARED_LENGTH && items.indexOf(item) !== items.lastIndexOf(item),
  );
  return [
    ...shared.map((item, index) => `type T${index + 1} = ${item}`),
    ...described.map((each) => {
      const item = toItem(each.returns);
      const number = shared.indexOf(item) + 1;
      const returns = number ? `T${number}${each.returns?.slice(item.length)}` : each.returns;
      return printSignature({ ...each, returns });
    }),
  ];
}
