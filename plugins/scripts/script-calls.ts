// The calls that one script makes. Each goes through the router as the script's caller.

import type { Call, RoutedCall } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import type { Capability } from '../../runtime/core/declarations.js';
import { CapsmithError, outcomeOf } from '../../runtime/core/error.js';
import { isRecord, parseJson, stringifyJson } from '../../runtime/core/json.js';
import { ALL_PAGES_ADVICE, readPages } from '../../runtime/core/lists.js';
import { assertJsonLimits } from '../../runtime/core/read-json.js';
import { jsonOf, type Result } from '../../runtime/core/result.js';
import { findCapability } from './find-capability.js';
import type { ScriptRequest, Settlement } from './sandbox.js';
import { ScriptFiles } from './script-files.js';
import type { Write } from './write-list.js';

export type CallRequest = Extract<ScriptRequest, { type: 'call' }>;
export type Answer = Omit<Settlement, 'number'>;

/** Resolves to whether the person agrees to the call. */
export type Confirm = (call: Write) => Promise<boolean>;

const MAX_NOTES = 20;
/** A place among the arguments that says which records a write is for, such as `where.id`. */
const SELECTING = /(?:^|\.)(?:where|filters?|criteria|conditions?|selector|match)(?:\.|$)/i;

/** Ends the script, so that no `catch` inside it can carry on past a limit. */
export class LimitReached extends CapsmithError {}

export class ScriptCalls {
  readonly files = new ScriptFiles();
  readonly done: Write[] = [];
  /** Under way, or ended with no word on whether they took effect. */
  readonly uncertain = new Set<Write>();
  /** In a preview, the writes that would be sent. */
  readonly unsent: Write[] = [];
  readonly notes = new Set<string>();
  count = 0;
  readonly #context: Context;
  readonly #script: RoutedCall;
  readonly #confirm: Confirm;
  #writeCount = 0;

  constructor(context: Context, script: RoutedCall, confirm: Confirm) {
    this.#context = context;
    this.#script = script;
    this.#confirm = confirm;
  }

  async answer({ path, arguments: json, unset }: CallRequest): Promise<Answer> {
    const [, id = path, variant] = /^([^.]+\.[^.]+\.[^.]+)\.(all|withMeta)$/.exec(path) ?? [];
    const { capability, call } = await this.#prepare(id, json, unset);
    if (variant === 'all') return { kind: 'data', json: await this.#allItems(call) };
    if (capability.mutates && this.#script.arguments.preview) {
      await this.#send({ ...call, dryRun: true });
      this.unsent.push(call);
      return { kind: 'unsent', json: 'null' };
    }
    const read = ALL_PAGES_ADVICE.with(call, `api.${id}.all() gives every item.`);
    const result = await (capability.mutates ? this.#write(call) : this.#sendOrAsk(read));
    const data =
      result.kind === 'bytes' ? stringifyJson(this.files.handleOf(result)) : jsonOf(result);
    if (!variant) return { kind: 'data', json: data };
    const meta = stringifyJson({ status: 200, headers: {}, ...result.meta });
    return { kind: 'data', json: `${meta.slice(0, -1)},"data":${data}}` };
  }

  async #prepare(
    id: string,
    json: string,
    unset: string[],
  ): Promise<{ capability: Capability; call: Call }> {
    const { caller, surface, cautious } = this.#script;
    const call: Call = { id, arguments: {}, caller, surface, cautious, parent: this.#script };
    try {
      const capability = await findCapability(this.#context.catalog, call);
      assertJsonLimits(json);
      const given = parseJson(json) ?? {};
      if (!isRecord(given))
        throw new CapsmithError('invalid_arguments', `api.${id} takes one object of arguments.`);
      call.arguments = given;
      this.#check(capability, unset);
      return { capability, call };
    } catch (error) {
      this.#context.refuse(call, CapsmithError.from(error));
      throw error;
    }
  }

  #check({ id, mutates, destructive, risk }: Capability, places: string[]): void {
    if (!mutates) return;
    if (!this.#script.capability.mutates)
      throw new CapsmithError(
        'forbidden',
        `${id} mutates, so a script that only reads refuses it. Use catalog_script_execute.`,
      );
    const unset = places.find((place) => destructive || risk === 'high' || SELECTING.test(place));
    if (unset)
      throw new CapsmithError(
        'invalid_arguments',
        `${unset} is undefined, and without it ${id} could do more than you mean. Give it a value, or leave it out.`,
      );
    const max = this.#context.config.MAX_SCRIPT_WRITES;
    if (++this.#writeCount > max)
      throw new LimitReached('too_large', `A script may make ${max} writes (MAX_SCRIPT_WRITES).`);
  }

  async #allItems(first: Call): Promise<string> {
    const send = (call: Call): Promise<Result> => this.#sendOrAsk(call);
    const pages: string[] = [];
    for await (const items of readPages(this.#context, first, { send }))
      pages.push(stringifyJson(items).slice(1, -1));
    return `[${pages.join(',')}]`;
  }

  #write(call: Call): Promise<Result> {
    return this.#sendOrAsk(call, async (attempt) => {
      this.uncertain.add(call);
      let outcome: ReturnType<typeof outcomeOf> = 'done';
      try {
        return await this.#send(attempt);
      } catch (error) {
        outcome = outcomeOf(CapsmithError.from(error));
        throw error;
      } finally {
        if (outcome !== 'unknown') this.uncertain.delete(call);
        if (outcome === 'done') this.done.push(call);
      }
    });
  }

  async #sendOrAsk(call: Call, send = (attempt: Call) => this.#send(attempt)): Promise<Result> {
    try {
      // Only the CLI's --yes confirms a script as a whole.
      return await send({ ...call, confirmed: this.#script.cautious && this.#script.confirmed });
    } catch (error) {
      if (CapsmithError.from(error).code !== 'confirmation_required' || !this.#script.ask)
        throw error;
    }
    this.count--;
    if (await this.#confirm(call)) return send({ ...call, confirmed: true });
    const message = `${call.id} was not run: the person did not confirm it. Do not try again unless they ask for it.`;
    const refusal = new CapsmithError('forbidden', message);
    this.#context.refuse({ ...call, confirmed: false }, refusal);
    throw refusal;
  }

  async #send(call: Call): Promise<Result> {
    const max = this.#context.config.MAX_SCRIPT_CALLS;
    if (++this.count > max)
      throw new LimitReached('too_large', `A script may make ${max} calls (MAX_SCRIPT_CALLS).`);
    const filled = this.files.fill(call.arguments) as Call['arguments'];
    const result = await this.#context.call({ ...call, arguments: filled });
    for (const note of result.meta?.notes ?? []) this.#note(note);
    return result;
  }

  #note(sentence: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(sentence);
  }
}
