// The commands that this caller is shown, level by level. Only the domain that is asked about is
// loaded.

import { countWithin, isWithinAccess } from '../core/catalog.js';
import type { Context } from '../core/context.js';
import type { Capability, Command } from '../core/declarations.js';
import { capabilityIdToCliCommand, getDomain } from '../core/names.js';
import { nearestName } from '../core/suggestion.js';
import { OWN_COMMANDS } from './hooks.js';
import { type CommandLine, scan } from './scan.js';
import { usageError } from './usage.js';

export interface Entry {
  command: Command;
  capability: Capability;
}

/** A word that may come next, with what it is for. */
export type Choice = [word: string, description: string];

export const PATH_LENGTH = 3;
const MAX_LISTED = 24;

const FIXED_COMMANDS: Choice[] = [
  ['mcp', 'Serve MCP. "mcp config CLIENT" prints the entry for a client.'],
  ['help', 'Show help for a domain, a resource or a command.'],
];

/** Why a command needs a person's agreement. It is empty for one that needs none. */
export function writeWarning({ capability: { destructive, risk } }: Entry): string {
  return [destructive && 'destructive', risk === 'high' && 'high risk']
    .filter(Boolean)
    .join(' and ');
}

export class Menu {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** The domains in which the caller may run something. */
  async listDomains(access = this.#context.config.MCP_ACCESS): Promise<Choice[]> {
    const barred = await this.#context.listBarred(this.#context.localCaller);
    const withBarred = new Set([...barred].map(getDomain));
    const domains: Choice[] = [];
    for (const [name, { commandCounts, description }] of this.#context.catalog.domains) {
      const word = capabilityIdToCliCommand(name);
      const isEmptied = withBarred.has(name) && (await this.shown([word])).length === 0;
      if (countWithin(commandCounts, access) > 0 && !isEmptied) domains.push([word, description]);
    }
    return domains;
  }

  /** The commands below `path` that the caller may run. */
  async shown(path: readonly string[]): Promise<Entry[]> {
    const { localCaller } = this.#context;
    const barred = await this.#context.listBarred(localCaller);
    return (await this.#below(path)).filter(
      ({ capability }) =>
        isWithinAccess(capability, localCaller.access) && !barred.has(capability.id),
    );
  }

  /**
   * Also finds a command beyond the caller's access, so that the router can say why it is refused.
   */
  async find(path: readonly string[]): Promise<Entry | undefined> {
    return (await this.#below(path)).find(({ command }) => command.path === path.join(' '));
  }

  /** `issue list` stands for `issue issue list`, unless the domain has a resource named `list`. */
  async resolve(words: readonly string[]): Promise<{ line: CommandLine; entry?: Entry }> {
    const line = scan(words);
    const path = line.operands.slice(0, PATH_LENGTH);
    let entry = await this.find(path);
    if (!entry && path.length > 1 && (await this.#below(path.slice(0, 2))).length === 0) {
      path.length = 2;
      entry = await this.find([...path.slice(0, 1), ...path]);
    }
    return { entry, line: entry ? scan(words, entry.command.arguments, path.length) : line };
  }

  /** The words after `path` that lead to one of the app's own commands. */
  ownChoices(path: readonly string[]): Choice[] {
    const typed = path.join(' ');
    const own = this.#context.provided(OWN_COMMANDS).flatMap((command): Choice[] => {
      if (command.path === typed) return (command.choices ?? []).map((word) => [word, '']);
      const words = command.path.split(' ');
      const isNext = words.slice(0, -1).join(' ') === typed;
      return isNext && command.summary ? [[words.at(-1) ?? '', command.summary]] : [];
    });
    return path.length === 0 ? [...own, ...FIXED_COMMANDS] : own;
  }

  async choices(path: readonly string[]): Promise<Choice[]> {
    const own = this.ownChoices(path);
    if (own.length > 0 && path.length > 0) return own;
    if (path.length === 0) {
      // A domain may have the name of one of the app's own commands.
      const domains = await this.listDomains();
      return [...domains, ...own.filter(([word]) => !domains.some(([name]) => name === word))];
    }
    const choices = new Map<string, string[]>();
    for (const { command } of await this.shown(path)) {
      const [word, action] = command.path.split(' ').slice(path.length);
      if (word) choices.set(word, [...(choices.get(word) ?? []), action ?? command.summary]);
    }
    const [domain] = path;
    if (domain && path.length === 1)
      for (const [action, summary] of await this.choices([domain, domain]))
        if (!choices.has(action)) choices.set(action, [summary]);
    return [...choices].map(([word, parts]) => [word, parts.join(', ')]);
  }

  /**
   * Throws at the first word of `path` that leads nowhere. A hidden command fails exactly as an
   * unknown one does.
   */
  async check(path: readonly string[]): Promise<void> {
    for (const [index, typed] of path.entries()) {
      const known = path.slice(0, index);
      const words = (await this.choices(known)).map(([word]) => word);
      if (words.includes(typed)) continue;
      const nearest = nearestName(typed, words) ?? words.find((word) => word.startsWith(typed));
      const meant =
        (await this.#spelledOtherwise(path)) ?? (nearest && [...known, nearest].join(' '));
      const choose = words.length > 0 ? ` Choose from: ${words.join(', ')}.` : '';
      const listed =
        words.length > MAX_LISTED ? ` Find one with "${this.#context.app.name} search".` : choose;
      throw usageError(
        `There is no command ${JSON.stringify([...known, typed].join(' '))}.${meant ? ` Did you mean "${meant}"?` : listed}`,
      );
    }
  }

  /**
   * The command that has the very words of `path`: as an id or a tool's name, in another order, or
   * with its domain's name once.
   */
  async #spelledOtherwise(path: readonly string[]): Promise<string | undefined> {
    const sortWords = (text: string): string => [...new Set(text.split(/[ ._-]/))].sort().join(' ');
    const typed = capabilityIdToCliCommand(path.join(' '));
    const domains = (await this.listDomains()).filter(([domain]) => typed.startsWith(domain));
    const entries = (await Promise.all(domains.map(([domain]) => this.shown([domain])))).flat();
    return entries.find(({ command }) => sortWords(command.path) === sortWords(typed))?.command
      .path;
  }

  async #below(path: readonly string[]): Promise<Entry[]> {
    const domain = [...this.#context.catalog.domains].find(
      ([name]) => capabilityIdToCliCommand(name) === path[0],
    )?.[1];
    if (!domain) return [];
    const id = path.join('.').replaceAll('-', '_');
    const [commands, capabilities] = await Promise.all([
      domain.commands(id),
      domain.capabilities(id),
    ]);
    const byId = new Map(capabilities.map((capability) => [capability.id, capability]));
    return commands.flatMap((command) => {
      const capability = byId.get(command.id);
      return capability && `${command.path} `.startsWith(`${path.join(' ')} `)
        ? { command, capability }
        : [];
    });
  }
}
