// XML as data. The parser refuses a malformed document, and never expands a DTD's entities.
import { parseXml, XmlElement, XmlText } from '@rgrove/parse-xml';

function dataOf(element: XmlElement, lists: string[]): unknown {
  const entries = new Map<string, unknown>(
    Object.entries(element.attributes).map(([name, value]) => [`@${name}`, value]),
  );
  const children = new Map<string, unknown[]>();
  let text = '';
  for (const child of element.children) {
    if (child instanceof XmlText) text += child.text;
    if (!(child instanceof XmlElement)) continue;
    const named = children.get(child.name) ?? [];
    named.push(dataOf(child, lists));
    children.set(child.name, named);
  }
  if (entries.size === 0 && children.size === 0) return text;
  for (const [name, values] of children)
    entries.set(name, values.length > 1 || lists.includes(name) ? values : values[0]);
  // White space between elements is layout.
  if (children.size > 0 ? text.trim() : text) entries.set('#text', text);
  return Object.fromEntries(entries);
}

/** An element is a list if it repeats, or if `lists` names it. */
export function readXml(text: string, lists: string[] = []): unknown {
  const { root } = parseXml(text.trimStart());
  return root && { [root.name]: dataOf(root, lists) };
}
