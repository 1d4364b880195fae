// What the jobs share.
import { BEARER, overHttp, type Session, type WebSession } from './clients.js';
import { expectIn, ROUNDS, readCpuMicroseconds, type Sample } from './measure.js';
import type { Project } from './workspace.js';

export interface Context {
  origin: string;
  /** With a credential, so that masking is on. */
  env: Record<string, string>;
  github(): Promise<Project>;
  small(): Promise<Project>;
  /** Each build takes the place of the last. */
  generatedPeer(document: string): Promise<string>;
}

export const USER = 'GET /users/{username}';
const IN_FLIGHT = 32;
const WARM_UP_CALLS = 4000;
const MEASURED_CALLS = 20_000;
const MAX_PHASE_MS = 4000;
/** A rate is already the mean of thousands of calls, and each takes seconds to measure. */
export const RATE_ROUNDS = Math.ceil(ROUNDS * 0.6);

export function serveOverHttp(
  entry: string,
  env: Record<string, string>,
  era: 'old' | 'new' = 'new',
): Promise<WebSession> {
  return overHttp(
    (port) => ({
      args: [entry, 'mcp'],
      env: { ...env, TRANSPORT: 'http', PORT: port, MCP_BEARER_TOKEN: BEARER },
    }),
    era,
  );
}

/**
 * Calls a second, with 32 in flight. Every server is warmed up by the same number of calls, so a
 * faster one gets no more. `call` is given a name that its answer must hold, unless `wanted` is.
 */
export async function measureCalls(
  { pid }: Session,
  call: (name: string) => Promise<string>,
  wanted?: string,
): Promise<Sample> {
  let count = 0;
  const run = async (calls: number): Promise<Sample> => {
    const [started, cpu, before] = [performance.now(), readCpuMicroseconds(pid), count];
    const loop = async (): Promise<void> => {
      while (count - before < calls && performance.now() - started < MAX_PHASE_MS) {
        const name = `user-${count++}`;
        expectIn(await call(name), wanted ?? `"${name}"`);
      }
    };
    await Promise.all(Array.from({ length: IN_FLIGHT }, loop));
    return {
      value: ((count - before) * 1000) / (performance.now() - started),
      cpuMicroseconds: (readCpuMicroseconds(pid) - cpu) / (count - before),
    };
  };
  await run(WARM_UP_CALLS);
  return run(MEASURED_CALLS);
}

export async function using<Opened extends Session, T>(
  opening: Promise<Opened>,
  work: (session: Opened) => Promise<T>,
): Promise<T> {
  const session = await opening;
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}
