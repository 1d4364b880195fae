// The thread that runs one script at a time, each in a fresh QuickJS. It is bundled by itself.
import { parentPort } from 'node:worker_threads';
import { type JSValueHandle, QuickJS } from 'quickjs-wasi';
// @ts-expect-error The bundler gives a .wasm file as base64.
import wasmBase64 from 'quickjs-wasi/quickjs.wasm';
import type { Input, ScriptEvent, ScriptFailure, Turn } from '../sandbox.js';
import { setUpGuest } from './guest.js';
import { setUpLibrary } from './library.js';
import { callNative, seedRandom } from './natives.js';
import { wrapAsFunction } from './source.js';

const MEBIBYTE = 1024 * 1024;
const MAX_MEMORY_BYTES = 256 * MEBIBYTE;
/** These two bound what a script can make this thread hold outside the sandbox. */
const MAX_EVENTS_IN_A_TURN = 20_000;
const MAX_TURN_CHARACTERS = 64 * MEBIBYTE;
const MAX_LOG_CHARACTERS = 8000;
const MAX_RECORDED_TIMES = 10_000;
const LONG_NUMBER = /[:,[\s]-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d\d\d)|^-?\d/;

const wasm = WebAssembly.compile(Buffer.from(wasmBase64, 'base64'));
/** Text is a line of the log. */
const post = (message: Turn | string): void => parentPort?.postMessage(message);
let bytecode: Uint8Array | undefined;

/** Shows the times of an earlier run again, and goes on from the last of them. */
class Clock {
  /** What it has shown that the runtime has not been told yet. */
  readonly unreported: number[] = [];
  earlier: number[] = [];
  #count = 0;
  #offset = 0;

  read(): number {
    const earlier = this.earlier[this.#count++];
    if (earlier !== undefined) this.#offset = earlier - Date.now();
    const time = earlier ?? Date.now() + this.#offset;
    if (this.#count <= MAX_RECORDED_TIMES) this.unreported.push(time);
    return time;
  }
}

class Interpreter {
  #vm!: QuickJS;
  #guest!: JSValueHandle;
  #clock = new Clock();
  /** By the promise's identity. */
  readonly #rejections = new Map<number, JSValueHandle[]>();
  readonly #events: ScriptEvent[] = [];
  #turnCharacters = 0;
  #logRoom = MAX_LOG_CHARACTERS;

  async open(): Promise<this> {
    const rejections = this.#rejections;
    const vm = await QuickJS.create({
      wasm: await wasm,
      memoryLimit: MAX_MEMORY_BYTES,
      timezoneOffset: 0,
      wasi: (memory) => ({
        clock_time_get: (_clock: number, _precision: bigint, address: number) => {
          const nanoseconds = BigInt(this.#clock.read()) * 1_000_000n;
          new DataView(memory.buffer).setBigUint64(address, nanoseconds, true);
          return 0;
        },
      }),
      onUnhandledRejection(promise, reason, isHandled) {
        // The promise is kept too, so that no other takes its identity.
        if (!isHandled) return void rejections.set(promise.identity, [reason.dup(), promise.dup()]);
        for (const handle of rejections.get(promise.identity) ?? []) handle.dispose();
        rejections.delete(promise.identity);
      },
    });
    this.#vm = vm;
    let answer = vm.undefined;
    const expose = (name: string, take: (text: string) => unknown): JSValueHandle =>
      vm.newFunction(name, (text) => {
        // The script has its own reference to the last answer by now.
        answer.dispose();
        const given = take(text?.toString() ?? '');
        answer = typeof given === 'string' ? vm.newString(given) : vm.undefined;
        return answer;
      });
    bytecode ??= vm.compile(`({guest: ${setUpGuest}, library: ${setUpLibrary}})`, 'runtime');
    const parts = vm.evalBytecode(bytecode);
    vm.callFunction(parts.getProp('library'), parts, expose('native', callNative));
    this.#guest = vm.callFunction(
      parts.getProp('guest'),
      parts,
      expose('send', (json) => this.#take(json)),
      expose('log', (text) => this.#log(text)),
    );
    return this;
  }

  takeTurn(input: Input): Turn {
    let rejection: ScriptFailure | undefined;
    try {
      this.#vm.withScope(() => this.#receive(input));
      this.#vm.executePendingJobs();
      const [[reason] = []] = this.#rejections.values();
      if (reason)
        rejection = JSON.parse(
          this.#vm.withScope(() => this.#callGuest('describe', reason).toString()),
        );
    } catch (error) {
      this.#events.push({ type: 'throw', failure: describeFailure(error as Error) });
    }
    this.#turnCharacters = 0;
    return { events: this.#events.splice(0), times: this.#clock.unreported.splice(0), rejection };
  }

  dispose(): void {
    this.#vm.dispose();
  }

  #callGuest(method: string, ...given: JSValueHandle[]): JSValueHandle {
    return this.#vm.callFunction(this.#guest.getProp(method), this.#guest, ...given);
  }

  #receive(input: Input): JSValueHandle {
    const vm = this.#vm;
    if ('code' in input) {
      seedRandom(input.seed);
      this.#clock = Object.assign(new Clock(), { earlier: input.times });
      return this.#callGuest('run', vm.evalCode(wrapAsFunction(input.code), 'script'));
    }
    const [kind, json] = [vm.newString(input.kind), vm.newString(input.json)];
    const hasLongNumbers = LONG_NUMBER.test(input.json) ? vm.true : vm.false;
    return this.#callGuest('settle', vm.newNumber(input.number), kind, json, hasLongNumbers);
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
    post(this.#logRoom < 0 ? `${kept}… (the rest of the log is left out)` : kept);
  }
}

/** For what the script itself could not catch: a syntax error, or the end of its memory. */
function describeFailure({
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
const prepare = (): Promise<Interpreter> => new Interpreter().open();
let current = prepare();
parentPort?.on('message', (message: Input | 'reset') => {
  if (message === 'reset') current = current.then((used) => used.dispose()).then(prepare);
  else current.then((sandbox) => post(sandbox.takeTurn(message)));
});
