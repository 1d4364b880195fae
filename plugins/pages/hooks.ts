// What other plug-ins add to a web server's pages.
import { type CapsmithError, Hook } from '../../runtime/core/index.js';
import type { HttpResponse, WebServer } from '../../runtime/http/index.js';
import type { Visit } from './visit.js';

export type PageHandler = (visit: Visit) => Promise<HttpResponse>;

export interface Page {
  GET?: PageHandler;
  /** Runs only for a form that this browser was shown. */
  POST?: PageHandler;
  /** Marks the callback of a proof. A server has at most one, as it has one issuer of tokens. */
  proof?: Proof;
  /** Marks a route for programs, which send no form and read no HTML. */
  forPrograms?: {
    refuse(error: CapsmithError): HttpResponse;
    /** Signed-in clients depend on it, so only its failures count towards the rate limit. */
    limitsOnlyFailures?: boolean;
  };
}

/** By their path below the base path. One that ends in `/*` takes one more segment. */
export type Pages = Record<string, Page>;

/** A sign-in elsewhere that tells who a person is. It ends with `visit.startSession`. */
export interface Proof {
  /** Begins the names of the callers that it can show a person to be. */
  prefix: string;
  /** The text of its button. */
  label: string;
  start(visit: Visit, returnTo: string): Promise<HttpResponse>;
}

/** Each runs once, when a web server starts. */
export const PAGES = new Hook<(server: WebServer) => Promise<Pages>>();
