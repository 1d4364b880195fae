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

/** Shows the `earlier` times again, and goes on from the last of them. It adds each to `shown`. */
function createClock(earlier: number[], shown: number[]): () => number {
  let [count, offset] = [0, 0];
  return () => {
    const repeated = earlier[count++];
    if (repeated !== undefined) offset = repeated - Date.now();
    const time = repeated ?? Date.now() + offset;
    if (count <= MAX_RECORDED_TIMES) shown.push(time);
    return time;
  };
}

/** Lines are sent at once, so that a script that never finishes its turn still leaves its log. */
function createLog(): (text: string) => void {
  let room = MAX_LOG_CHARACTERS;
  return (text) => {
    if (room < 0) return;
    const kept = text.slice(0, room);
    room -= text.length + 1;
    post(room < 0 ? `${kept}… (the rest of the log is left out)` : kept);
  };
}

async function openInterpreter(): Promise<{ takeTurn(input: Input): Turn; dispose(): void }> {
  /** By the promise's identity. */
  const rejections = new Map<number, JSValueHandle[]>();
  const [events, times]: [ScriptEvent[], number[]] = [[], []];
  let readClock = Date.now;
  let turnCharacters = 0;
  const vm = await QuickJS.create({
    wasm: await wasm,
    memoryLimit: MAX_MEMORY_BYTES,
    timezoneOffset: 0,
    wasi: (memory) => ({
      clock_time_get: (_clock: number, _precision: bigint, address: number) => {
        new DataView(memory.buffer).setBigUint64(address, BigInt(readClock()) * 1_000_000n, true);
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

  function takeEvent(json: string): void {
    turnCharacters += json.length;
    if (turnCharacters > MAX_TURN_CHARACTERS || events.length >= MAX_EVENTS_IN_A_TURN)
      throw new RangeError(
        `At once, a script may start at most ${MAX_EVENTS_IN_A_TURN} things, and pass out at most ${MAX_TURN_CHARACTERS / MEBIBYTE} MB.`,
      );
    events.push(JSON.parse(json));
  }

  let answer = vm.undefined;
  const expose = (name: string, take: (text: string) => unknown): JSValueHandle =>
    vm.newFunction(name, (text) => {
      // The script has its own reference to the last answer by now.
      answer.dispose();
      const given = take(text?.toString() ?? '');
      answer = typeof given === 'string' ? vm.newString(given) : vm.undefined;
      return answer;
    });
  const invoke = (owner: JSValueHandle, method: string, ...given: JSValueHandle[]): JSValueHandle =>
    vm.callFunction(owner.getProp(method), owner, ...given);
  bytecode ??= vm.compile(`({guest: ${setUpGuest}, library: ${setUpLibrary}})`, 'runtime');
  const parts = vm.evalBytecode(bytecode);
  invoke(parts, 'library', expose('native', callNative));
  const guest = invoke(parts, 'guest', expose('send', takeEvent), expose('log', createLog()));

  function receive(input: Input): JSValueHandle {
    if ('code' in input) {
      seedRandom(input.seed);
      readClock = createClock(input.times, times);
      return invoke(guest, 'run', vm.evalCode(wrapAsFunction(input.code), 'script'));
    }
    const [kind, json] = [vm.newString(input.kind), vm.newString(input.json)];
    const hasLongNumbers = LONG_NUMBER.test(input.json) ? vm.true : vm.false;
    return invoke(guest, 'settle', vm.newNumber(input.number), kind, json, hasLongNumbers);
  }

  function takeTurn(input: Input): Turn {
    let rejection: ScriptFailure | undefined;
    try {
      vm.withScope(() => receive(input));
      vm.executePendingJobs();
      const [[reason] = []] = rejections.values();
      if (reason)
        rejection = JSON.parse(vm.withScope(() => invoke(guest, 'describe', reason).toString()));
    } catch (error) {
      events.push({ type: 'throw', failure: describeFailure(error as Error) });
    }
    turnCharacters = 0;
    return { events: events.splice(0), times: times.splice(0), rejection };
  }

  return { takeTurn, dispose: () => vm.dispose() };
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
let current = openInterpreter();
parentPort?.on('message', (message: Input | 'reset') => {
  if (message === 'reset') current = current.then((used) => used.dispose()).then(openInterpreter);
  else current.then((sandbox) => post(sandbox.takeTurn(message)));
});
