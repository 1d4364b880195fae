// The thread that runs one script at a time, each in a fresh QuickJS. It is bundled by itself.
import { parentPort } from 'node:worker_threads';
import { type JSValueHandle, QuickJS } from 'quickjs-wasi';
// @ts-expect-error The bundler gives a .wasm file as base64.
import wasmBase64 from 'quickjs-wasi/quickjs.wasm';
import { transform } from 'sucrase';
import type { SandboxMessage, ScriptEvent, ScriptFailure, Settlement } from '../sandbox.js';
import { setUpGuest } from './guest.js';

export type ThreadMessage =
  { type: 'run'; code: string } | ({ type: 'settle' } & Settlement) | { type: 'reset' };

const MEBIBYTE = 1024 * 1024;
const MAX_MEMORY_BYTES = 256 * MEBIBYTE;
/** These two bound what a script can make this thread hold outside the sandbox. */
const MAX_EVENTS_IN_A_TURN = 20_000;
const MAX_TURN_CHARACTERS = 64 * MEBIBYTE;
const MAX_LOG_CHARACTERS = 8000;
const LONG_NUMBER = /[:,[]-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d\d\d)|^-?\d/;

const wasm = WebAssembly.compile(Buffer.from(wasmBase64, 'base64'));
const post = (message: SandboxMessage): void => parentPort?.postMessage(message);
let guestBytecode: Uint8Array | undefined;

class Sandbox {
  readonly #vm: QuickJS;
  readonly #guest: JSValueHandle;
  /** By the promise's identity. */
  readonly #rejections: Map<number, JSValueHandle[]>;
  #events: ScriptEvent[] = [];
  #turnCharacters = 0;
  #logRoom = MAX_LOG_CHARACTERS;

  static async create(): Promise<Sandbox> {
    const rejections = new Map<number, JSValueHandle[]>();
    const vm = await QuickJS.create({
      wasm: await wasm,
      memoryLimit: MAX_MEMORY_BYTES,
      timezoneOffset: 0,
      onUnhandledRejection(promise, reason, isHandled) {
        // The promise is kept too, so that no other takes its identity.
        if (!isHandled) return void rejections.set(promise.identity, [reason.dup(), promise.dup()]);
        for (const handle of rejections.get(promise.identity) ?? []) handle.dispose();
        rejections.delete(promise.identity);
      },
    });
    return new Sandbox(vm, rejections);
  }

  private constructor(vm: QuickJS, rejections: Map<number, JSValueHandle[]>) {
    this.#vm = vm;
    this.#rejections = rejections;
    const takingText = (name: string, take: (text: string) => void): JSValueHandle =>
      vm.newFunction(name, (text) => {
        take(text?.toString() ?? '');
        return vm.undefined;
      });
    guestBytecode ??= vm.compile(`(${setUpGuest})`, 'runtime');
    this.#guest = vm.callFunction(
      vm.evalBytecode(guestBytecode),
      vm.undefined,
      takingText('send', (json) => this.#take(json)),
      takingText('log', (text) => this.#log(text)),
    );
  }

  run(code: string): void {
    this.#turn(() => {
      // On the first line, so that every line keeps its number.
      const source = `(async function () {${code}\n})`;
      const plain = transform(source, { transforms: ['typescript'], disableESTransforms: true });
      this.#callGuest('run', this.#vm.evalCode(plain.code, 'script'));
    });
  }

  settle({ number, kind, json }: Settlement): void {
    const vm = this.#vm;
    this.#turn(() => {
      const hasLongNumbers = LONG_NUMBER.test(json) ? vm.true : vm.false;
      this.#callGuest(
        'settle',
        vm.newNumber(number),
        vm.newString(kind),
        vm.newString(json),
        hasLongNumbers,
      );
    });
  }

  dispose(): void {
    this.#vm.dispose();
  }

  #callGuest(method: string, ...given: JSValueHandle[]): JSValueHandle {
    return this.#vm.callFunction(this.#guest.getProp(method), this.#guest, ...given);
  }

  #turn(work: () => void): void {
    let rejection: ScriptFailure | undefined;
    try {
      this.#vm.withScope(work);
      this.#vm.executePendingJobs();
      const [[reason] = []] = this.#rejections.values();
      if (reason)
        rejection = JSON.parse(
          this.#vm.withScope(() => this.#callGuest('describe', reason).toString()),
        );
    } catch (error) {
      this.#events.push({ type: 'throw', failure: failureOf(error as Error) });
    }
    post({ type: 'turn', events: this.#events, rejection });
    this.#events = [];
    this.#turnCharacters = 0;
  }

  #take(json: string): void {
    this.#turnCharacters += json.length;
    if (this.#turnCharacters > MAX_TURN_CHARACTERS)
      throw new RangeError(
        `A script may pass out at most ${MAX_TURN_CHARACTERS / MEBIBYTE} MB at once.`,
      );
    if (this.#events.length >= MAX_EVENTS_IN_A_TURN)
      throw new RangeError(`A script may start at most ${MAX_EVENTS_IN_A_TURN} things at once.`);
    this.#events.push(JSON.parse(json));
  }

  /** Sent at once, so that a script that never finishes its turn still leaves its log. */
  #log(text: string): void {
    if (this.#logRoom < 0) return;
    const kept = text.slice(0, this.#logRoom);
    this.#logRoom -= text.length + 1;
    post({
      type: 'log',
      text: this.#logRoom < 0 ? `${kept}… (the rest of the log is left out)` : kept,
    });
  }
}

/** For what the script itself could not catch: a syntax error, or the end of its memory. */
function failureOf({
  name,
  message,
  stack,
  loc,
}: Error & { loc?: { line: number } }): ScriptFailure {
  if (/out of memory/.test(message))
    return {
      message: `The script used more than its ${MAX_MEMORY_BYTES / MEBIBYTE} MB of memory.`,
    };
  const line = loc?.line ?? (Number(/script:(\d+)/.exec(stack ?? '')?.[1]) || undefined);
  return { message: `${name}: ${message.replace(/ \(\d+:\d+\)$/, '')}`, line };
}

// The next sandbox is made while the thread is idle, so that a script need not wait for it.
let current = Sandbox.create();
parentPort?.on('message', (message: ThreadMessage) => {
  if (message.type === 'run') current.then((sandbox) => sandbox.run(message.code));
  else if (message.type === 'settle') current.then((sandbox) => sandbox.settle(message));
  else current = current.then((used) => used.dispose()).then(Sandbox.create);
});
