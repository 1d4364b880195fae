// What other plug-ins add to a web server's pages.
import type { Caller } from '../../runtime/core/index.js';
import { CapsmithError, Hook } from '../../runtime/core/index.js';
import type { HttpResponse, WebServer } from '../../runtime/http/index.js';
import type { Markup } from './layout.js';

/** A browser's request. Paths are below the base path, and may have a query. */
export interface Visit {
  /** The server's address as this browser reaches it, with no slash at the end. */
  readonly baseUrl: string;
  /** What the `*` of the path stands for. */
  readonly parameter: string;
  readonly query: URLSearchParams;
  readonly body: string;
  /** The body, as a form. */
  readonly fields: URLSearchParams;
  header(name: string): string | undefined;
  /** A form that works only in this browser, for ten minutes. Its POST gets `note` back. */
  form(path: string, controls: Markup, note?: string): Promise<Markup>;
  /** The same guard for a link. */
  makeTicket(path: string, note?: string): Promise<string>;
  /** Gives the note of the request's ticket, or throws. The browser's own user can forge it. */
  readTicket(): Promise<string>;
  findPerson(): Promise<Person | undefined>;
  /** The page on which a person shows who they are. With a `problem`, its status is 403. */
  askForProof(question: ProofQuestion): Promise<HttpResponse>;
  startSession(person: Person, returnTo: string): Promise<HttpResponse>;
  /** Sends the browser to a provider, and keeps `content` secretly until it comes back. */
  leaveFor(authorizationUrl: URL, content: object): Promise<HttpResponse>;
  /** Gives that content once, and only in the browser that left. */
  comeBack<Content>(): Promise<Content>;
}

export interface ProofQuestion {
  title: string;
  intro?: Markup;
  problem?: string;
  /** The prefix of a proof that could not lead to the right caller. */
  omits?: string;
  /** Where the browser goes afterwards. By default, to the page that asked. */
  returnTo?: string;
}

export type PageHandler = (visit: Visit) => Promise<HttpResponse>;

export interface Page {
  GET?: PageHandler;
  /** Runs only for a form that this browser was shown. */
  POST?: PageHandler;
  /** Marks a route for programs, which send no form and read no HTML. */
  forPrograms?: {
    refuse(error: CapsmithError): HttpResponse;
    /** Signed-in clients depend on it, so only its failures count towards the rate limit. */
    limitsOnlyFailures?: boolean;
  };
}

/** By their path below the base path. One that ends in `/*` takes one more segment. */
export type Pages = Record<string, Page>;

/** The caller that a browser has shown to be. */
export interface Person extends Caller {
  proof: 'token' | 'authenticate' | 'sign-in';
}

/** A sign-in elsewhere that tells who a person is. It ends with `visit.startSession`. */
export interface Proof {
  /** Begins the names of the callers that it can show a person to be. */
  prefix: string;
  /** The text of its button. */
  label: string;
  start(visit: Visit, returnTo: string): Promise<HttpResponse>;
}

/** A failure whose page has a title of its own, and says what to do next. */
export class PageError extends CapsmithError {
  readonly title: string;
  readonly next: Markup | undefined;

  constructor(
    { code, message }: Pick<CapsmithError, 'code' | 'message'>,
    title: string,
    next?: Markup,
  ) {
    super(code, message);
    this.title = title;
    this.next = next;
  }
}

/** Each runs once, when a web server starts. */
export const PAGES = new Hook<(server: WebServer) => Promise<Pages>>('pages');
export const PROOFS = new Hook<Proof>('proofs');
