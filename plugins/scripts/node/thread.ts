// The thread that runs one script at a time, each in a fresh QuickJS. It is bundled by itself.
import { parentPort } from 'node:worker_threads';
import { type JSValueHandle, QuickJS } from 'quickjs-wasi';
// @ts-expect-error The bundler gives a .wasm file as base64.
import wasmBase64 from 'quickjs-wasi/quickjs.wasm';
import type { Chance, SandboxMessage, ScriptEvent, ScriptFailure, Settlement } from '../sandbox.js';
import { setUpGuest } from './guest.js';
import { setUpLibrary } from './library.js';
import { natives } from './natives.js';
import { wrapAsFunction } from './source.js';

export type ThreadMessage =
  | { type: 'run'; code: string; chance: Chance }
  | ({ type: 'settle' } & Settlement)
  | { type: 'reset' };

const MEBIBYTE = 1024 * 1024;
const MAX_MEMORY_BYTES = 256 * MEBIBYTE;
/** These two bound what a script can make this thread hold outside the sandbox. */
const MAX_EVENTS_IN_A_TURN = 20_000;
const MAX_TURN_CHARACTERS = 64 * MEBIBYTE;
const MAX_LOG_CHARACTERS = 8000;
const MAX_RECORDED_TIMES = 10_000;
const LONG_NUMBER = /[:,[\s]-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d\d\d)|^-?\d/;

const wasm = WebAssembly.compile(Buffer.from(wasmBase64, 'base64'));
const post = (message: SandboxMessage): void => parentPort?.postMessage(message);
let bytecode: Uint8Array | undefined;

function callNative(json: string): string {
  const [name, ...values]: [keyof typeof natives, ...unknown[]] = JSON.parse(json);
  try {
    return JSON.stringify({ value: Reflect.apply(natives[name], undefined, values) });
  } catch (error) {
    // Thrown from here, it would have this thread's stack in place of the script's line.
    return JSON.stringify({ fault: (error as Error).message });
  }
}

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
  #setSeed!: JSValueHandle;
  #clock = new Clock();
  /** By the promise's identity. */
  readonly #rejections = new Map<number, JSValueHandle[]>();
  #events: ScriptEvent[] = [];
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
    this.#setSeed = vm.callFunction(parts.getProp('library'), parts, expose('native', callNative));
    this.#guest = vm.callFunction(
      parts.getProp('guest'),
      parts,
      expose('send', (json) => this.#take(json)),
      expose('log', (text) => this.#log(text)),
    );
    return this;
  }

  run(code: string, { seed, times }: Chance): void {
    const vm = this.#vm;
    this.#clock = Object.assign(new Clock(), { earlier: times });
    this.#turn(() => {
      vm.callFunction(this.#setSeed, vm.undefined, vm.newString(seed));
      this.#callGuest('run', vm.evalCode(wrapAsFunction(code), 'script'));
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
      this.#events.push({ type: 'throw', failure: describeFailure(error as Error) });
    }
    post({
      type: 'turn',
      events: this.#events,
      times: this.#clock.unreported.splice(0),
      rejection,
    });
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
parentPort?.on('message', (message: ThreadMessage) => {
  if (message.type === 'run') current.then((sandbox) => sandbox.run(message.code, message.chance));
  else if (message.type === 'settle') current.then((sandbox) => sandbox.settle(message));
  else current = current.then((used) => used.dispose()).then(prepare);
});
