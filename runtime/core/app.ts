// An app as generated code declares it: a few facts, and a loader for everything else.
import type {
  Api,
  Capability,
  Command,
  Gate,
  JsonSchema,
  Policy,
  Route,
  SearchEntry,
  Tool,
} from './declarations.js';
import type { DomainFactory } from './handler.js';

export interface Domain {
  description: string;
  /** How many tools each access level lists, so that choosing a mode loads nothing. */
  toolCounts: { read: number; write: number };
  /** The same for commands, so that the first help page loads nothing. */
  commandCounts: { read: number; write: number };
  /** Given an id that it has, this and `commands` may load that one alone. */
  capabilities: (id?: string) => Promise<Capability[]>;
  tools: () => Promise<Tool[]>;
  commands: (id?: string) => Promise<Command[]>;
  handlers?: () => Promise<DomainFactory>;
}

export interface AppDeclarations {
  name: string;
  version: string;
  description: string;
  /** The team's own words for an agent. */
  instructions?: string;
  /** The English name of the language that describes the capabilities, unless that is English. */
  language?: string;
  /** The manifest hides or excludes some operations, or keeps them from agents. */
  hasSwitchedOff?: true;
  /** The main API is `main`. */
  apis: Record<string, Api>;
  gate?: Gate;
  /** Secret variables that no API or gate names: those of fixed parameters and of handlers. */
  secretVariables?: string[];
  domains: Record<string, Domain>;
  /** The shared definitions that input schemas refer to. */
  definitions: () => Promise<Record<string, JsonSchema>>;
  hasEdits?: true;
  policy?: () => Promise<Policy>;
  /** Absent when there are none. */
  routes?: () => Promise<Route[]>;
  searchEntries: () => Promise<SearchEntry[]>;
  /** Each capability's result in compact TypeScript, by id. */
  outlines: () => Promise<Record<string, string>>;
}
