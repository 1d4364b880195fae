// Runs contenders in turn, so that a change in the machine's load falls on all of them, and reports
// medians.
import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export const ROUNDS = Number(process.env.ROUNDS ?? 5);

export interface Sample {
  value: number;
  megabytes?: number;
  /** The server's CPU time for one call. */
  cpuMicroseconds?: number;
}

export interface Run extends Sample {
  stdout: string;
}

interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Whether to report peak memory. */
  weigh?: boolean;
}

const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

const median = (values: number[]): number =>
  values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN;

export async function interleave<Name extends string>(
  contenders: Record<Name, () => Promise<Sample>>,
  rounds = ROUNDS,
): Promise<Record<Name, Sample>> {
  const samples = Object.entries<() => Promise<Sample>>(contenders).map(([name, run]) => ({
    name,
    run,
    taken: [] as Sample[],
  }));
  for (let round = 0; round < rounds; round++)
    for (const { run, taken } of samples) taken.push(await run());
  const medians = samples.map(({ name, taken }) => [
    name,
    {
      value: median(taken.map(({ value }) => value)),
      megabytes: median(taken.flatMap(({ megabytes }) => megabytes ?? [])),
      cpuMicroseconds: median(taken.flatMap(({ cpuMicroseconds }) => cpuMicroseconds ?? [])),
    },
  ]);
  return Object.fromEntries(medians);
}

export async function timed(work: () => Promise<unknown>): Promise<Sample> {
  const started = performance.now();
  await work();
  return { value: performance.now() - started };
}

export const childEnv = (env: Record<string, string> = {}): NodeJS.ProcessEnv => ({
  PATH: process.env.PATH,
  HOME: process.env.HOME,
  ...env,
});

/** Times a Node script from spawn to exit. It must succeed. */
export function runScript(args: string[], { cwd, env, weigh }: RunOptions = {}): Promise<Run> {
  const started = performance.now();
  return new Promise((resolve, reject) => {
    execFile(
      process.execPath,
      weigh ? ['--import', REPORT_PEAK, ...args] : args,
      { cwd, env: childEnv(env), maxBuffer: 1 << 28 },
      (error, stdout, stderr) => {
        if (error)
          reject(new Error(`${args.join(' ')} failed:\n${(stdout + stderr).slice(-2000)}`));
        else
          resolve({
            value: performance.now() - started,
            megabytes: weigh ? Number(/peak (\d+)\s*$/.exec(stderr)?.[1]) / 1024 : undefined,
            stdout,
          });
      },
    ).stdin?.end();
  });
}

export const residentMegabytes = (pid: number | undefined): number =>
  Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;

const MICROSECONDS_PER_TICK = 10_000;

/** The CPU time that a process and its threads have used. Only Linux tells it. */
export function readCpuMicroseconds(pid: number | undefined): number {
  if (process.platform !== 'linux') return Number.NaN;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ');
  return (Number(fields?.[11]) + Number(fields?.[12])) * MICROSECONDS_PER_TICK;
}

export function expectIn(text: string, wanted: string): void {
  if (!text.includes(wanted))
    throw new Error(`A wrong answer: ${JSON.stringify(wanted)} is not in ${text.slice(0, 300)}`);
}
