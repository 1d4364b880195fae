// Prints Markdown tables, row by row as they are measured.
import type { Sample } from './measure.js';

export function printRow(...cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHead(title: string, ...columns: string[]): void {
  console.log(`\n## ${title}\n`);
  printRow(...columns);
  printRow(...columns.map(() => '---'));
}

export const figure = (value: number): string =>
  value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });

export function withUnit({ value, megabytes, cpuMicroseconds }: Sample, unit = 'ms'): string {
  const memory = megabytes ? `, ${figure(megabytes)} MB` : '';
  const cpu = cpuMicroseconds ? `, ${figure(cpuMicroseconds)} µs of CPU each` : '';
  return `${figure(value)} ${unit}${memory}${cpu}`;
}

/** The server's CPU time for each kind of call, which should be under `target` times the first's. */
export function printCpuRatios(
  title: string,
  samples: Record<string, Sample>,
  target: number,
): void {
  printHead(title, 'Call', "Server's CPU", 'Ratio', 'Target');
  const times = Object.entries(samples).map(([name, { cpuMicroseconds = Number.NaN }]) => ({
    name,
    cpu: cpuMicroseconds,
  }));
  for (const [index, { name, cpu }] of times.entries()) {
    const ratio = cpu / (times[0]?.cpu ?? Number.NaN);
    const verdict = `under ${target}x: ${ratio < target ? 'met' : '**missed**'}`;
    printRow(
      name,
      `${figure(cpu)} µs`,
      ...(index > 0 ? [`${ratio.toFixed(2)}x`, verdict] : ['', '']),
    );
  }
}

interface Comparison {
  job: string;
  ours: Sample;
  peer: string;
  theirs: Sample;
  /** How many times faster we should be. Below 1, it is how much slower we may be. */
  target?: number;
  mostMegabytes?: number;
  unit?: 'ms' | 'calls/s';
}

export function printComparison({
  job,
  ours,
  peer,
  theirs,
  target,
  mostMegabytes,
  unit = 'ms',
}: Comparison): void {
  const speedUp = unit === 'ms' ? theirs.value / ours.value : ours.value / theirs.value;
  const ratio = (times: number): string =>
    times < 1 ? `${(1 / times).toFixed(2)}x its time` : `${times.toFixed(2)}x faster`;
  const isMet =
    speedUp >= (target ?? 0) && (!mostMegabytes || (ours.megabytes ?? Number.NaN) < mostMegabytes);
  const goal = target
    ? `${ratio(target).replace(/\.?0+x/, 'x')}${mostMegabytes ? `, under ${mostMegabytes} MB` : ''}: ${isMet ? 'met' : '**missed**'}`
    : '';
  printRow(job, withUnit(ours, unit), `${peer}: ${withUnit(theirs, unit)}`, ratio(speedUp), goal);
}
