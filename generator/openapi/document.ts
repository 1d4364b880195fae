// An OpenAPI document of any version, as the rest of the generator sees it.
import type {
  Body,
  Credential,
  JsonSchema,
  Location,
  Security,
  Serialisation,
} from '../../runtime/core/declarations.js';
import type { Definitions } from '../../runtime/core/schema/walk.js';
import type { Place, Problem } from '../problems.js';
import type { DocumentCredential } from './document-credential.js';
import type { PathTemplate } from './path-template.js';

/**
 * One value that a request can carry. Credentials, and headers that the client sets itself, are not
 * among them.
 */
export interface WireInput extends Serialisation {
  in: Location;
  /**
   * In the body it is a top-level property; `''` there means the whole body, or the rest of it
   * beside named properties.
   */
  name: string;
  /** For a body property: required whenever the body is sent. */
  required: boolean;
  /** Carries the parameter's description and examples. */
  schema: JsonSchema;
  /** Its name among the parameters that the document's operations share by `$ref`. */
  sharedAs?: string;
}

export interface OperationShape {
  inputs: WireInput[];
  body?: Body;
  accept?: string;
  server?: string;
  security?: Security;
  /** The successful reply's schema. */
  output?: JsonSchema;
  /** One item, where the reply may be JSON Lines or server-sent events. */
  item?: JsonSchema;
  /** The successful reply's header names, in lower case. */
  responseHeaders: string[];
}

/** A named value of a request or a reply, as the document writes it. */
export interface Field {
  name: string;
  /** The values that it may take, where the document lists them. */
  choices(): string[];
  /** Those of its object, or of its list's items. */
  fields(): Field[];
}

export interface Operation {
  /** In upper case. */
  method: string;
  /** As the document spells it. */
  path: string;
  operationId?: string;
  tags: string[];
  summary?: string;
  description?: string;
  /** The path's summary and description, which speak for all of its operations. */
  pathText: string;
  deprecated: boolean;
  place(): Place;
  /** The path with plain placeholders, and the values in it that span segments. */
  template(): PathTemplate;
  /**
   * A cheap look at the successful reply, for naming: a list, bare or in an envelope, or something
   * else.
   */
  reply(): 'list' | 'other' | 'unknown';
  /** Cheap looks at what is sent and what comes back, for judging its effect. */
  requestFields(): Field[];
  replyFields(): Field[];
  /** The value of one of its `x-` keys. `true` stands for the document's own value of that key. */
  extension(name: string): unknown;
  /** The OAuth2 scopes that it needs of a security scheme. */
  scopes(scheme: string): string[];
  /** `contentType` chooses among the body's media types, if it is one of them. */
  shape(contentType?: string): OperationShape;
}

export interface ApiDocument {
  title: string;
  version: string;
  servers: string[];
  tags: { name: string; description?: string }[];
  /** By scheme name. The main one reads the main variable. */
  credentials: Record<string, Credential>;
  security: Security;
  /** False where it names no credential, so that a bearer token is assumed. */
  declaresSecurity: boolean;
  operations: Operation[];
  inputDefinitions: Definitions;
  outputDefinitions: Definitions;
  /** The absolute path of every file that was read, the entry first. */
  files: string[];
  /** The entry and each path that a `$ref` names, whether or not a file is there. */
  listPaths(): string[];
  /**
   * A short summary of what was mended so far. It is whole once every operation's shape has been
   * asked for. Places cost a second parse.
   */
  notes(options?: { located?: boolean }): Problem[];
}

export interface ReadOptions {
  /** The project's folder, which places are relative to. */
  root: string;
  /** Absolute paths of Overlay files, applied in order. */
  overlays?: string[];
  serverVariables?: Record<string, string>;
  /** Put before each definition's name, to keep one app's documents apart. */
  definitionPrefix?: string;
  /** Put before each credential's variable: `BILLING_` gives `BILLING_TOKEN`. */
  variablePrefix?: string;
  /** For a document at a URL that asks for one. */
  credential?: DocumentCredential;
}
