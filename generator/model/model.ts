// The one model that every input becomes, and the only thing that emitters read.
import type {
  Api,
  Capability,
  Endpoint,
  FailureRule,
  Flags,
  Gate,
  JsonSchema,
  Paging,
  Policy,
  Surface,
} from '../../runtime/core/declarations.js';
import type { Definitions } from '../../runtime/core/schema/walk.js';
import type { Ground } from '../effects/kinds.js';
import type { PathTemplate } from '../openapi/path-template.js';
import type { Place, Problem } from '../problems.js';

/** A surface, or the app's own handlers, which also reach whatever is on `mcp`. */
export type Reach = Surface | 'handler';

export const SURFACES: readonly Surface[] = ['mcp', 'cli', 'http', 'service'];

/** A file in memory. Its path is relative to the project, with forward slashes. */
export interface ProjectFile {
  path: string;
  text: string;
}

/** What a capability takes and gives, and how it is sent. */
export interface Signature extends Pick<Capability, 'edit' | 'patch' | 'idempotencyKey'> {
  /** An object schema whose properties are the arguments. */
  input: JsonSchema;
  output?: JsonSchema;
  /** One item, where the reply may be a stream. */
  item?: JsonSchema;
  /** Absent for a handler. */
  endpoint?: Endpoint;
  paging?: Paging;
  /** Replaces the API's rule. */
  failure?: FailureRule | false;
  /** The CLI's positional arguments, in order. */
  positional: string[];
  /** A further CLI flag, without dashes, by argument. */
  aliases: Record<string, string>;
  /** By argument, the name under which the document shares its parameter between operations. */
  sharedParameters?: Map<string, string>;
}

export interface Route extends Pick<Endpoint, 'api' | 'method'> {
  /** As the source spells it. */
  path: string;
  template(): PathTemplate;
}

/** Who may call a capability and how, as its flags and the manifest's settings decide. */
export interface Restrictions extends Flags {
  exposed: boolean;
  /** Why it is hidden, or else the reason for which the manifest approved it. */
  exposureReason?: string;
  /** Why its flags are raised, or why the manifest lowered them. */
  grounds: Ground[];
  /** The manifest vouches for its risk, even where a call's arguments ask for deletion or secrets. */
  trustsArguments?: boolean;
  surfaces: Reach[];
  timeoutMs?: number;
  /** False if the arguments' values are left to the API. */
  validate?: false;
  /** False for a PUT that keeps the fields which it is not given. */
  replaces?: false;
  /** Reply fields that no caller sees. Once the app is assembled, its API's are among them. */
  withhold?: string[];
  /** Credential fields that agents may see. */
  reveal?: string[];
}

export interface CapabilityModel extends Restrictions, Pick<Capability, 'reader' | 'isReadAbove'> {
  id: string;
  /** One short line. */
  title: string;
  description: string;
  origin: 'manifest' | 'document';
  /** The project file that declares it. */
  source: string;
  /** Finding a place in a large document is slow, so ask only for an error. */
  place(): Place;
  deprecated?: boolean;
  /** A PUT or a PATCH whose address also has a GET. */
  isEdit?: boolean;
  /** Further words for search: the operationId, the tags and the manifest's keywords. */
  keywords?: string[];
  /** Absent for a handler. */
  http?: Route;
  signature: Signature;
}

export interface DomainModel {
  name: string;
  description: string;
  /** Sorted by id, hidden ones included. */
  capabilities: CapabilityModel[];
}

export interface AppModel {
  name: string;
  version: string;
  description: string;
  instructions?: string;
  apis: Record<string, Api>;
  gate?: Gate;
  secretVariables: string[];
  /** The features to keep. Absent means all. */
  features?: string[];
  /** Is set while a Worker is built, which leaves out the features that need Node. */
  isWorker?: true;
  /** Is set while `serve` starts, when the capabilities' signatures are still empty. */
  isOutline?: true;
  /** The project file whose default export is the app's interceptors. */
  interceptors?: string;
  /** Absent if the app has no policy file. */
  policy?: Policy;
  /** Sorted by name. */
  domains: DomainModel[];
  /** The documents' operations that the manifest leaves out. */
  excluded: Route[];
  /** What `$ref` names in input schemas, which hold no read-only properties. */
  inputDefinitions: Definitions;
  /** What `$ref` names in output schemas. */
  outputDefinitions: Definitions;
  /**
   * The name locks as they should now be. They are written and checked with the generated files.
   */
  locks: ProjectFile[];
  /** The absolute path of every file that was read. */
  inputFiles: string[];
  /** What was mended in the documents. */
  notes: Problem[];
}

/** Hidden ones included. */
export const listCapabilities = (model: Pick<AppModel, 'domains'>): CapabilityModel[] =>
  model.domains.flatMap((domain) => domain.capabilities);

/** The only capabilities that may reach code: those exposed, on `surface` if one is named. */
export const keepExposed = (
  capabilities: CapabilityModel[],
  surface?: Surface,
): CapabilityModel[] =>
  capabilities.filter(
    ({ exposed, surfaces }) => exposed && (!surface || surfaces.includes(surface)),
  );

/** A domain whose capabilities are all hidden is hidden too. */
export const exposedDomains = (model: AppModel): DomainModel[] =>
  model.domains.filter(({ capabilities }) => keepExposed(capabilities).length > 0);

/** Where its calls go, for a person to read. */
export function printTarget({ http }: CapabilityModel): string {
  return http
    ? `${http.method} ${http.path}${http.api === 'main' ? '' : ` (${http.api})`}`
    : 'handler';
}
