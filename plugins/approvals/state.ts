// What an approval is, and the state by which a surface, a script and the router's step meet.
import { type Approval, type Call, StateKey, type Verdict } from '../../runtime/core/index.js';
import type { Cell, Table } from './table.js';

/** One call, as a person is shown it. Its text is masked, and withheld fields are left out. */
export interface Step extends Verdict {
  id: string;
  cells: Cell[];
  /** Digests of the record's title, and of each old value that the call changes. */
  before?: string[];
  /** The API's path that it is sent to. */
  address?: string;
}

/** The calls of one capability. */
export interface Group extends Table {
  id: string;
  count: number;
  /** The API's own words. */
  purpose?: string;
  reasons: string[];
}

export interface Question {
  /** What is about to run: a capability's id, or a count of calls. */
  subject: string;
  hosts: string[];
  groups: Group[];
  notes: string[];
  /** The capabilities that the person may allow for an hour. */
  undecided: string[];
  /** The policy asks, so `--yes` is no answer. */
  isByPolicy: boolean;
  approvers?: string[][];
}

/** What a yes lets one call do. */
export interface Cover {
  /** A digest of its id and arguments. A single call has those in its key. */
  digest?: string;
  before?: string[];
  /** Its id, and its arguments as JSON, if they have placeholders for earlier results. */
  template?: [id: string, json: string];
}

/** Which call of which caller an approval is for. */
export interface Place {
  key: string;
  /** The id of the call, or of the built-in that makes the calls. */
  name: string;
  caller: string;
  isForReader: boolean;
  /** A digest of the credentials that the call would carry. */
  scope: string;
}

/** The one thing that approvals keep in the store. */
export interface ApprovalRecord extends Place {
  version: 1;
  /** For links. It is no secret, and a new question has a new one. */
  id: string;
  /** A `stopped` one covers nothing, and only remembers what its script has done. */
  status: 'pending' | 'approved' | 'declined' | 'running' | 'stopped' | 'used';
  openedAt: number;
  expiresAt: number;
  question: Question;
  covers: Cover[];
  /** Who answered. */
  by?: string;
  /** What a script needs so as not to repeat its writes, and those writes in words. */
  journal?: unknown;
  writeNote?: string;
}

/** One try at a call whose question can be brought to a person. */
export interface Attempt {
  /** Nobody is there, and `--yes` answers all but the policy's questions. */
  onlyPolicy?: boolean;
  /** For a script's call, in place of the store. It is also shown a dry run. */
  findApproval?(step: Step): Approval | undefined;
  /** The yes to a read, which covers its later pages. */
  read?: { id: string; approval: Approval };
}

export const ATTEMPT = new StateKey<Attempt>('approval attempt');
/** The arguments before withheld values are restored and interceptors add theirs. */
export const GIVEN = new StateKey<Call['arguments']>('given arguments');
/** On a `confirmation_required` error: the record that waits. */
export const PENDING = new StateKey<ApprovalRecord>('pending approval');

/** The key of the question, and of its answer, for a 2026 client. */
export const QUESTION_KEY = 'confirmation';
