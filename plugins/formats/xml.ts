// XML as data. The parser refuses a malformed document, and never expands a DTD's entities.
import { SaxesParser } from 'saxes';
import { type JsonRecord, type Sliced, setOwn } from '../../runtime/core/index.js';

/** An element that is still open. It has no record until it has an attribute or a child. */
interface Element {
  record?: JsonRecord;
  text: string;
  hasChildren?: boolean;
}

/** Far smaller than a slice of JSON, since the parser is slower by as much. */
const SLICE_LENGTH = 16 * 1024;
/** The same limits as for JSON. Each element may add a list and an object to the depth. */
const MAX_DEPTH = 500;
const MAX_RECORDS = 5_000_000;

function finish({ record, text, hasChildren }: Element): unknown {
  // White space between elements is layout.
  if (record && (hasChildren ? text.trim() : text)) record['#text'] = text;
  return record ?? text;
}

/** An element is a list if it repeats, or if `lists` names it. */
export function* readXml(text: string, lists: string[] = []): Sliced<unknown> {
  const document: Element = { text: '' };
  const parents: Element[] = [];
  let element = document;
  let records = 0;
  const openRecord = (owner: Element): JsonRecord => {
    if (!owner.record && ++records > MAX_RECORDS)
      throw new Error(`it has over ${MAX_RECORDS} elements with content of their own`);
    owner.record ??= {};
    return owner.record;
  };
  const addText = (more: string): void => {
    element.text += more;
  };
  const parser = new SaxesParser();
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('opentag', ({ attributes }) => {
    if (parents.push(element) > MAX_DEPTH)
      throw new Error(`it is nested over ${MAX_DEPTH} levels deep`);
    element = { text: '' };
    for (const name in attributes) openRecord(element)[`@${name}`] = attributes[name];
  });
  parser.on('closetag', ({ name }) => {
    const value = finish(element);
    element = parents.pop() ?? document;
    element.hasChildren = true;
    const record = openRecord(element);
    const earlier = Object.hasOwn(record, name) ? record[name] : undefined;
    if (Array.isArray(earlier)) earlier.push(value);
    else if (earlier !== undefined) setOwn(record, name, [earlier, value]);
    else setOwn(record, name, element !== document && lists.includes(name) ? [value] : value);
  });
  for (let start = text.search(/\S|$/); start < text.length; start += SLICE_LENGTH) {
    parser.write(text.slice(start, start + SLICE_LENGTH));
    yield;
  }
  parser.close();
  return document.record;
}
