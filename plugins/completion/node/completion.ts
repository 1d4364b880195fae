// Shell completion. The scripts only pass the words to `APP __complete`, so they never go stale and
// hold no catalog.
import { readdirSync } from 'node:fs';
import type { Choice, Menu } from '../../../runtime/node/index.js';
import {
  type Flag,
  isSwitch,
  isTaken,
  listFlagNames,
  OWN_FLAGS,
  openPositionals,
  print,
  printable,
  scan,
  takesFile,
} from '../../../runtime/node/index.js';

// No script evaluates a candidate, which may come from an API's document.
const SCRIPTS: Record<string, (app: string, handler: string) => string> = {
  bash: (app, handler) => `${handler}() {
  local line=\${COMP_LINE:0:COMP_POINT} words word
  # COMP_WORDS is split at "=", ":" and "@" as well, so the line is split again.
  read -a words <<< "$line"
  [[ $line == *[^\\\\]' ' ]] && words+=('')
  local kept=\${words[\${#words[@]}-1]%"\${2//\\\\/}"}
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    [[ $word == */ ]] && compopt -o nospace 2>/dev/null
    printf -v word %q "\${word#"$kept"}"
    COMPREPLY+=("$word")
  done < <(${app} __complete "\${words[@]:1}" 2>/dev/null)
}
complete -F ${handler} ${app}
`,
  zsh: (app, handler) => `#compdef ${app}
${handler}() {
  local line word
  local -a choices folders
  for line in \${(f)"$(${app} __complete "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
    word=\${line%%$'\\t'*}
    if [[ $word == */ ]]; then folders+=("$word"); else choices+=("\${\${word//\\\\/\\\\\\\\}//:/\\\\:}:\${line#*$'\\t'}"); fi
  done
  compadd -S '' -a folders
  _describe ${app} choices
}
if (( \${#funcstack} )) && [[ $funcstack[1] == _${app} ]]; then
  ${handler} "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef ${handler} ${app}
fi
`,
  fish: (app, handler) => `function ${handler}
  set -l current (commandline -ct | string unescape)
  set -l words (commandline -opc)
  set -e words[1]
  ${app} __complete $words "$current" 2>/dev/null
end
complete -c ${app} -f -a '(${handler})'
`,
};

export const printScript = (shell: string, app: string): Promise<void> =>
  print(SCRIPTS[shell]?.(app, `_${app.replace(/\W/g, '_')}_complete`) ?? '');

function listFiles(typed: string, mark: string): Choice[] {
  const folder = typed.slice(mark.length).replace(/[^\\/]*$/, '');
  try {
    return readdirSync(folder || '.', { withFileTypes: true })
      .filter(({ name }) => !name.startsWith('.') || typed.startsWith(`${mark}${folder}.`))
      .map((file) => [`${mark}${folder}${file.name}${file.isDirectory() ? '/' : ''}`, '']);
  } catch {
    return [];
  }
}

function listValues(flag: Flag, typed: string): Choice[] {
  const words = flag.choices ?? (isSwitch(flag) ? ['true', 'false'] : undefined);
  if (words) return words.map((word) => [word, '']);
  if (flag.placeholder === 'path') return listFiles(typed, '');
  return takesFile(flag) || (typed.startsWith('@') && !flag.types.includes('string'))
    ? listFiles(typed, '@')
    : [];
}

function listFlags(capabilityFlags: readonly Flag[]): Choice[] {
  const spell = (flag: Flag, prefix: string): Choice[] =>
    listFlagNames(flag).map((name) => [prefix + name, flag.description ?? '']);
  return [
    ...capabilityFlags.flatMap((flag) => [
      ...spell(flag, '--'),
      ...(isSwitch(flag) ? spell(flag, '--no-') : []),
    ]),
    ...OWN_FLAGS.filter((own) => !isTaken(own, capabilityFlags)).flatMap((own) => spell(own, '--')),
  ];
}

async function listChoices(menu: Menu, words: string[], typed: string): Promise<Choice[]> {
  const { entry, line } = await menu.resolve(words);
  const { operands, uses } = line;
  const command = entry?.command;
  if (command && (await menu.shown(command.path.split(' '))).length === 0) return [];
  const flags = command?.arguments ?? [];
  const [inline] = typed.includes('=') ? scan([typed], flags).uses : [];
  if (inline) {
    const prefix = typed.slice(0, typed.indexOf('=') + 1);
    return listValues(inline.flag, inline.text ?? '').map(([word, description]) => [
      prefix + word,
      description,
    ]);
  }
  if (typed.startsWith('-')) return listFlags(flags);
  const last = uses.at(-1);
  if (last && last.text === undefined && !last.negated && !isSwitch(last.flag))
    return listValues(last.flag, typed);
  if (!command) {
    const files = operands.join(' ') === 'script' ? listFiles(typed, '') : [];
    return [...(await menu.choices(operands)), ...files];
  }
  const positional = openPositionals(command, uses)[operands.length];
  return positional ? listValues(positional, typed) : listFlags(flags);
}

/**
 * The last of `words` is the one being typed. Prints a line for each candidate: the word, a tab and
 * a description.
 */
export async function printCandidates(menu: Menu, words: string[]): Promise<void> {
  const typed = words.at(-1) ?? '';
  const lines = (await listChoices(menu, words.slice(0, -1), typed))
    .filter(([word]) => word !== '' && word.startsWith(typed) && !/\p{Cc}/u.test(word))
    .map(
      ([word, description]) =>
        `${word}\t${printable(description.replace(/\s+/g, ' ').replace(/(?<=\.) .*/, ''))}\n`,
    );
  await print(lines.join(''));
}
