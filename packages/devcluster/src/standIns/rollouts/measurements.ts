import { createHash } from 'node:crypto';
import type { MetricResult, Run } from './model';

const MEASUREMENTS = 10;
const FAILURE_LIMIT = 2;
/** A flaky release looks fine at first. */
const GOOD_AT_FIRST = 4;

export const isFinished = (run: Run) =>
  !['Pending', 'Running'].includes(run.status?.phase ?? 'Pending');

/** Whether an image's measurement is a bad one, after so many earlier ones. */
export const measuresBadly = (image: string, earlier: number) =>
  image.endsWith('flaky') && earlier >= GOOD_AT_FIRST;

/** A latency in milliseconds, or else a success rate. The same seed gives the same value. */
export function madeUpValue(
  metric: string,
  seed: string,
  bad: boolean,
): string {
  const noise = createHash('sha256').update(seed).digest()[0] / 255;
  return metric.includes('latency')
    ? ((bad ? 900 : 170) + noise * 40).toFixed(0)
    : ((bad ? 0.82 : 0.991) + noise * 0.008).toFixed(3);
}

function measure(run: Run, name: string, now: number): MetricResult {
  const before = run.status?.metricResults?.find(it => it.name === name);
  const earlier = before?.measurements ?? [];
  const bad = measuresBadly(run.spec.args?.[0]?.value ?? '', earlier.length);
  const count = earlier.length + 1;
  const failed = (before?.failed ?? 0) + Number(bad);
  const latest = {
    phase: bad ? 'Failed' : 'Successful',
    value: madeUpValue(name, `${run.metadata.name}/${name}/${count}`, bad),
    finishedAt: new Date(now).toISOString(),
  };
  const phaseIfGood = count < MEASUREMENTS ? 'Running' : 'Successful';
  return {
    name,
    phase: failed > FAILURE_LIMIT ? 'Failed' : phaseIfGood,
    count,
    successful: count - failed,
    failed,
    measurements: [...earlier, latest],
  };
}

/** When the run was last measured, in epoch milliseconds; 0 if never. */
export function measuredAt(run: Run): number {
  const last = run.status?.metricResults?.[0]?.measurements.at(-1);
  return last ? Date.parse(last.finishedAt) : 0;
}

/** The run's status after one more measurement of each metric. */
export function measured(run: Run, now: number): Run['status'] {
  const metricResults = run.spec.metrics.map(it => measure(run, it.name, now));
  const failed = metricResults.find(it => it.phase === 'Failed');
  if (failed) {
    const message = `Metric "${failed.name}" failed ${failed.failed} times, and the limit is ${FAILURE_LIMIT}`;
    return { phase: 'Failed', message, metricResults };
  }
  const running = metricResults.some(it => it.phase === 'Running');
  return { phase: running ? 'Running' : 'Successful', metricResults };
}

/** Argo counts a run that it ends early as successful. */
export function terminated(run: Run): Run['status'] {
  const phase = 'Successful';
  const metricResults = run.status?.metricResults?.map(it => ({
    ...it,
    phase,
  }));
  return { phase, message: 'Run Terminated', metricResults };
}
