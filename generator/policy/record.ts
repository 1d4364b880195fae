// Adds decisions to app.policy.yaml, and keeps its comments and line ends.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isSeq, parseDocument } from 'yaml';
import type { PolicyEntry } from '../../runtime/core/declarations.js';
import { readText } from '../manifest/read.js';
import { applyChanges } from '../output/apply.js';
import { EFFECTS, POLICY_FILE } from './format.js';

export type Decisions = Map<string, PolicyEntry['effect']>;

const NEW_FILE = `# yaml-language-server: $schema=../../node_modules/capsmith/schema/policy.schema.json
# What runs, what waits for a person and what is refused. An imported write that is not here waits.
format: 1
`;

/** A key with no value owns the comments after it, which would go if that value were replaced. */
function fillEmptyLists(text: string, decisions: Decisions): string {
  const lists = parseDocument(text).toJS();
  const isFilled = (effect: PolicyEntry['effect']): boolean =>
    lists[effect] === null && [...decisions.values()].includes(effect);
  return text.replace(/^(allow|ask|deny):(?: +null| +~)?(?=[ \t]*(?:#|$))/gm, (key, effect) =>
    isFilled(effect) ? `${effect}: []` : key,
  );
}

/** It writes full ids, so that what a document gains later is undecided. Gives the file's path. */
export function recordDecisions(root: string, app: string, decisions: Decisions): string {
  const file = `manifests/${app}/${POLICY_FILE}`;
  const text = existsSync(join(root, file)) ? readText(root, file) : NEW_FILE;
  const document = parseDocument(fillEmptyLists(text.replace(/\r\n?/g, '\n'), decisions));
  for (const effect of EFFECTS.toReversed()) {
    const ids = [...decisions].filter(([, each]) => each === effect).map(([id]) => id);
    const list = document.get(effect, true);
    if (ids.length === 0) continue;
    if (isSeq(list)) {
      // The comment on a list of one line would end up below its last item.
      if (list.flow && !list.commentBefore)
        [list.commentBefore, list.comment] = [list.comment, null];
      list.flow = false;
      list.items.push(...ids);
    } else document.set(effect, document.createNode(ids));
  }
  const wanted = document.toString({ lineWidth: 0 });
  applyChanges(root, [
    { path: file, wanted: text.includes('\r\n') ? wanted.replaceAll('\n', '\r\n') : wanted },
  ]);
  return file;
}
