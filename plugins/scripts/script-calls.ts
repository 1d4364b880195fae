// The calls that one script makes. Each goes through the router as the script's caller.
import { BYTES_TYPE } from '../../runtime/client/index.js';
import type { Call, Capability, Context, RoutedCall } from '../../runtime/core/index.js';
import {
  ALL_PAGES_ADVICE,
  assertJsonLimits,
  CapsmithError,
  type ErrorCode,
  FILE_SINK,
  type FileSink,
  getOutcome,
  isRecord,
  parseJson,
  type Result,
  readPages,
  stringifyJson,
  toDownload,
  toJsonText,
} from '../../runtime/core/index.js';
import type { Batch } from '../approvals/index.js';
import type { ScriptConfig } from './declarations.js';
import { findCapability } from './find-capability.js';
import { type Entry, isUnrepeatable, Journal, type SavedJournal } from './journal.js';
import type { Answer, ScriptRequest } from './sandbox.js';
import { ScriptFiles } from './script-files.js';
import type { Write } from './write-list.js';

export type DataRequest = Exclude<ScriptRequest, { type: 'sleep' }>;
type CallRequest = Extract<ScriptRequest, { type: 'call' }>;
/** Resolves once the sandbox has taken the page. */
type GivePage = (page: Answer) => Promise<void>;

const MAX_NOTES = 20;
/** The arguments of writes are kept out here, for the question and for a failure's report. */
const MAX_WRITTEN_MEGABYTES = 128;
/** A place among the arguments that says which records a write is for, such as `where.id`. */
const SELECTING = /(?:^|\.)(?:where|filters?|criteria|conditions?|selector|match)(?:\.|$)/i;
/** It takes nothing. Having one makes a reply keep the bytes that its text was read from. */
const NO_SINK: FileSink = { maxBytes: 0, takes: () => false, write: async () => {} };

/** Ends the script, so that no `catch` inside it can carry on. */
export class ScriptEnded extends Error {
  readonly code: ErrorCode | undefined;

  constructor(message: string, code?: ErrorCode) {
    super(message);
    this.code = code;
  }
}

function describeError(thrown: unknown, path = ''): Answer {
  if (thrown instanceof ScriptEnded) throw thrown;
  const { code, message, apiStatus, details } = CapsmithError.from(thrown);
  const named = path ? `${path}: ${message}` : message;
  const error = { code, message: named, apiStatus, status: apiStatus, details };
  return { kind: 'error', json: stringifyJson(error) };
}

export class ScriptCalls {
  readonly batch: Batch<SavedJournal>;
  readonly journal: Journal;
  readonly files: ScriptFiles;
  readonly isPreview: boolean;
  readonly done: Write[] = [];
  /** They ended with no word on whether they took effect. */
  readonly uncertain: Write[] = [];
  /** In a preview, the writes that would be sent. */
  readonly unsent: Write[] = [];
  readonly notes: Set<string>;
  writeCount = 0;
  count = 0;
  readonly #context: Context;
  readonly #config: ScriptConfig;
  readonly #script: RoutedCall;
  #writtenCharacters = 0;

  constructor(
    context: Context,
    config: ScriptConfig,
    script: RoutedCall,
    batch: Batch<SavedJournal>,
  ) {
    this.#context = context;
    this.#config = config;
    this.#script = script;
    this.batch = batch;
    this.journal = new Journal(batch.journal);
    this.files = new ScriptFiles(batch.journal?.files);
    this.notes = new Set(batch.journal?.notes);
    this.isPreview = script.arguments.preview === true;
  }

  /** Rejects only with ScriptEnded. */
  async answer(request: DataRequest, givePage: GivePage): Promise<Answer> {
    try {
      if (request.type === 'call') return await this.#answerCall(request, givePage);
      return { kind: 'data', json: `"${this.files.readBase64(request.handle)}"` };
    } catch (thrown) {
      return describeError(thrown, request.type === 'call' ? request.path : '');
    }
  }

  async #answerCall(request: CallRequest, givePage: GivePage): Promise<Answer> {
    const { path } = request;
    const [, id = path, variant] = /^([^.]+\.[^.]+\.[^.]+)\.(all|withMeta)$/.exec(path) ?? [];
    const { capability, call } = await this.#prepare(id, request);
    if (capability.mutates && this.isPreview && variant !== 'all') {
      await this.#send({ ...call, dryRun: true });
      this.unsent.push(call);
      return { kind: 'standIn', json: '{}' };
    }
    const entry: Entry = { request: `${path} ${request.arguments}`, answers: [] };
    const keep = (answer: Answer): Answer => {
      if (this.journal.reserve(answer.json.length)) entry.answers.push(answer);
      return answer;
    };
    const earlier = this.journal.takeEarlier(entry.request);
    if (earlier) {
      for (const page of earlier.answers.slice(0, -1)) await givePage(keep(page));
      const answer = keep(earlier.answers.at(-1) as Answer);
      this.#record(call, earlier);
      return answer;
    }
    const send = async (attempt: Call): Promise<Answer> => {
      if (variant !== 'all') return this.#fetch(attempt, capability, variant === 'withMeta', entry);
      for await (const items of readPages(this.#context, attempt, { send: this.#send }))
        await givePage(keep({ kind: 'page', json: stringifyJson(items) }));
      return { kind: 'list', json: 'null' };
    };
    let answer: Answer;
    try {
      // A repeat that has taken another path may be making the same write in other words.
      const mustAsk = capability.mutates && this.journal.hasEarlierWrite(path);
      const onApproved = (): void => {
        entry.wasApproved = true;
      };
      const sending = { capability, mustAsk, send, preview: this.#send, onApproved };
      const sent = await this.batch.send(call, sending);
      if ('end' in sent) throw new ScriptEnded(sent.end);
      if ('standIn' in sent) {
        const status = variant && (capability.endpoint?.method === 'POST' ? 201 : 200);
        return { kind: 'standIn', json: stringifyJson({ ...sent.standIn, status }) };
      }
      answer = sent.answer;
      if (capability.mutates) entry.outcome = 'done';
    } catch (thrown) {
      // A list's reader rewords the errors of its pages, and the limit must still end the script.
      if (variant === 'all') this.#checkCount();
      answer = describeError(thrown, path);
      const outcome = getOutcome(CapsmithError.from(thrown));
      if (capability.mutates && outcome !== 'not done') entry.outcome = outcome;
    }
    // A read that follows an unsent write may give something else once that write is made.
    if (!isUnrepeatable(entry) && this.batch.isCollecting) return answer;
    keep(answer);
    this.#record(call, entry);
    return answer;
  }

  #record(call: Call, entry: Entry): void {
    this.journal.add(entry);
    if (entry.outcome) (entry.outcome === 'done' ? this.done : this.uncertain).push(call);
  }

  async #prepare(
    id: string,
    request: CallRequest,
  ): Promise<{ capability: Capability; call: Call }> {
    const parent = this.#script;
    const { caller, surface, cautious } = parent;
    // Only the CLI's --yes confirms a script as a whole.
    const confirmed = cautious && parent.confirmed;
    const call: Call = { id, arguments: {}, caller, surface, cautious, confirmed, parent };
    try {
      const capability = await findCapability(this.#context.catalog, call);
      assertJsonLimits(request.arguments);
      const given = parseJson(request.arguments) ?? {};
      if (!isRecord(given))
        throw new CapsmithError('invalid_arguments', `api.${id} takes one object of arguments.`);
      call.arguments = given;
      if (capability.mutates) this.#checkWrite(capability, request);
      return { capability, call };
    } catch (error) {
      this.#context.refuse(call, CapsmithError.from(error));
      throw error;
    }
  }

  #checkWrite({ id, destructive, risk }: Capability, request: CallRequest): void {
    if (!this.#script.capability.mutates)
      throw new CapsmithError(
        'forbidden',
        `${id} mutates, so a script that only reads refuses it. Use catalog_script_execute.`,
      );
    const unset = request.unset.find(
      (place) => destructive || risk === 'high' || SELECTING.test(place),
    );
    if (unset)
      throw new CapsmithError(
        'invalid_arguments',
        `${unset} is undefined, and without it ${id} could do more than you mean. Give it a value, or leave it out.`,
      );
    const max = this.#config.MAX_SCRIPT_WRITES;
    if (++this.writeCount > max)
      throw new ScriptEnded(`A script may make ${max} writes (MAX_SCRIPT_WRITES).`, 'too_large');
    this.#writtenCharacters += request.arguments.length;
    if (this.#writtenCharacters > MAX_WRITTEN_MEGABYTES * 2 ** 20)
      throw new ScriptEnded(`A script may write ${MAX_WRITTEN_MEGABYTES} MB.`, 'too_large');
  }

  async #fetch(
    call: Call,
    { endpoint, mutates }: Capability,
    withMeta: boolean,
    entry: Entry,
  ): Promise<Answer> {
    const advice = `api.${call.id}.all() gives every item.`;
    const result = await this.#send(ALL_PAGES_ADVICE.with(FILE_SINK.with(call, NO_SINK), advice));
    const { bytes, contentType, isDeclared } = toDownload(result) ?? {};
    // Some APIs send all their JSON as attachments.
    const isData = result.kind === 'json' && (endpoint?.accept ?? 'json').includes('json');
    const isText = result.kind === 'text' || (bytes?.length === 0 && !mutates);
    const isPromised = isText && endpoint?.accept?.startsWith(BYTES_TYPE);
    const isFile = bytes && (result.kind === 'bytes' || isPromised || (isDeclared && !isData));
    let json: string;
    if (isFile) {
      entry.file = await this.files.add(bytes);
      this.journal.reserve(bytes.length);
      let text = result.kind === 'text' ? result.text : undefined;
      if (result.kind === 'json') text = bytes.length > 0 ? toJsonText(result) : '';
      json = stringifyJson({ $file: entry.file, size: bytes.length, contentType, text });
    } else json = toJsonText(result);
    if (!withMeta) return { kind: isFile && result.kind !== 'bytes' ? 'textFile' : 'data', json };
    const meta = stringifyJson({ status: 200, headers: {}, ...result.meta });
    return { kind: 'data', json: `${meta.slice(0, -1)},"data":${json}}` };
  }

  #checkCount(): void {
    const max = this.#config.MAX_SCRIPT_CALLS;
    if (this.count > max)
      throw new ScriptEnded(`A script may make ${max} calls (MAX_SCRIPT_CALLS).`, 'too_large');
  }

  readonly #send = async (call: Call): Promise<Result> => {
    this.count++;
    this.#checkCount();
    const filled = this.files.fill(call.arguments) as Call['arguments'];
    const result = await this.#context.call({ ...call, arguments: filled });
    for (const note of result.meta?.notes ?? [])
      if (this.notes.size < MAX_NOTES && (this.isPreview || !call.dryRun)) this.notes.add(note);
    return result;
  };
}
