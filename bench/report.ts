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

export const withUnit = ({ value, megabytes }: Sample, unit = 'ms'): string =>
  `${figure(value)} ${unit}${megabytes ? `, ${figure(megabytes)} MB` : ''}`;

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
