import { availableParallelism, cpus, totalmem } from 'node:os';
import type { Figure, Target } from './Scenario';

export interface Outcome {
  workloads: number;
  figures: Figure[];
  /** The error of each scenario that could not measure. */
  failures: Record<string, string>;
}

function isMet({ value, target }: Figure): boolean | undefined {
  if (!target) return undefined;
  return 'atMost' in target ? value <= target.atMost : value >= target.atLeast;
}

function describeTarget(target: Target): string {
  if ('atLeast' in target) return `≥ ${target.atLeast}`;
  return target.atMost === 0 ? '0' : `≤ ${target.atMost}`;
}

/** Rounds away from the target, so that a narrow miss never reads as met. */
export function describeValue({ value, target }: Figure): string {
  if (Number.isInteger(value)) return String(value);
  const round = target && 'atLeast' in target ? Math.floor : Math.ceil;
  return (round(Number((value * 100).toFixed(6))) / 100).toFixed(2);
}

function machine(): string {
  const gibibytes = Math.round(totalmem() / 2 ** 30);
  return `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${gibibytes} GiB, ${process.platform}, Node.js ${process.version}`;
}

export function asTable({ workloads, figures, failures }: Outcome): string {
  const rows = [
    ['Figure', 'Value', 'Target', 'Result', 'From'],
    ...figures.map(figure => [
      figure.key,
      describeValue(figure),
      figure.target ? describeTarget(figure.target) : '',
      figure.target ? (isMet(figure) && 'met') || 'MISSED' : '',
      figure.basis,
    ]),
  ];
  const widthOf = (column: number) =>
    Math.max(...rows.map(row => row[column].length));
  return [
    `${workloads} workloads; ${machine()}`,
    '',
    ...rows.map(row =>
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join('  ')
        .trimEnd(),
    ),
    ...Object.entries(failures).map(
      ([name, reason]) => `FAILED ${name}: ${reason.split('\n')[0]}`,
    ),
    '',
  ].join('\n');
}

export function asJson({ workloads, figures, failures }: Outcome): string {
  const byKey = (pick: (figure: Figure) => unknown) =>
    Object.fromEntries(figures.map(figure => [figure.key, pick(figure)]));
  const details = byKey(figure => ({
    target: figure.target,
    met: isMet(figure),
    basis: figure.basis,
    samples: figure.samples,
  }));
  const values = byKey(figure => figure.value);
  const all = { ...values, workloads, machine: machine(), failures, details };
  return `${JSON.stringify(all, null, 2)}\n`;
}
