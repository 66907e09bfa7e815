import type {
  AnalysisMetric,
  AnalysisRun,
  Measurement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  controllerOf,
  headOf,
  identityOf,
  kindNamed,
  labelAt,
  listAt,
  messageAt,
  numberAt,
  podHashOf,
  revisionOf,
  stringAt,
  timeAt,
  valueAt,
  type KindSpec,
} from '../../kubernetes';

// Only a few fields of the status are read. A run's spec and the metadata of
// its measurements hold resolved queries, arguments and headers, which may be secret.

export type Experiment = NonNullable<ReturnType<typeof ownedBy>>;

export type Run = Experiment &
  Pick<AnalysisRun, 'purpose' | 'stepIndex' | 'metrics'>;

const MAX_METRICS = 30;
const MAX_MEASUREMENTS = 20;
const NUMBER = /^\[?\s*([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)\s*\]?$/i;
/** A web metric's value can be a whole response, so only numbers and a short word are kept. */
const PLAIN_VALUE = /^(?:[\d\s.,e+%[\]-]|NaN|Inf)+$|^"?[a-z_ -]{1,16}"?$/i;
const MAX_VALUE_LENGTH = 64;

const PURPOSES = new Map<string | undefined, AnalysisRun['purpose']>([
  ['Step', 'step'],
  ['Background', 'background'],
  ['PrePromotion', 'pre-promotion'],
  ['PostPromotion', 'post-promotion'],
]);

const phaseOf = (fields: unknown) => stringAt(fields, 'phase') ?? 'Pending';

function measurementOf(raw: unknown): Measurement {
  const whole = stringAt(raw, 'value')?.trim() ?? '';
  const text = headOf(whole, MAX_VALUE_LENGTH);
  const value = Number(text === whole ? NUMBER.exec(text)?.[1] : undefined);
  const shown = text === whole ? text : `${text}…`;
  return {
    phase: phaseOf(raw),
    at: timeAt(raw, 'finishedAt') ?? timeAt(raw, 'startedAt'),
    value: Number.isFinite(value) ? value : undefined,
    text: PLAIN_VALUE.test(text) ? shown : undefined,
  };
}

function metricOf(raw: unknown): AnalysisMetric {
  const count = (field: string) => numberAt(raw, field) ?? 0;
  const measurements = listAt(raw, 'measurements').slice(-MAX_MEASUREMENTS);
  return {
    name: stringAt(raw, 'name') ?? 'unnamed',
    phase: phaseOf(raw),
    message:
      messageAt(raw, 'message') ?? messageAt(measurements.at(-1), 'message'),
    dryRun: valueAt(raw, 'dryRun') === true || undefined,
    counts: {
      successful: count('successful'),
      failed: count('failed'),
      inconclusive: count('inconclusive'),
      error: count('error'),
    },
    measurements: measurements.map(measurementOf),
  };
}

/** Argo marks a run as successful when it ends the run early, even with no measurement. */
const wasStoppedEarly = (raw: unknown) =>
  valueAt(raw, 'spec', 'terminate') === true &&
  stringAt(raw, 'status', 'phase') === 'Successful';

function ownedBy(kinds: string[], raw: unknown) {
  const owner = controllerOf(raw);
  if (!owner || !kinds.includes(owner.kind)) return undefined;
  return {
    ...identityOf(raw),
    owner,
    phase: phaseOf(valueAt(raw, 'status')),
    message: messageAt(raw, 'status', 'message'),
    stoppedEarly: wasStoppedEarly(raw) || undefined,
    revision: revisionOf(raw),
    hash: podHashOf(raw),
  };
}

export const argoKind = (kind: string) =>
  kindNamed('argoproj.io', kind, 'v1alpha1');

export const experimentKind: KindSpec<Experiment> = {
  ...argoKind('Experiment'),
  project: raw => ownedBy(['Rollout'], raw),
};

export const analysisRunKind: KindSpec<Run> = {
  ...argoKind('AnalysisRun'),
  project(raw) {
    const run = ownedBy(['Rollout', 'Experiment'], raw);
    if (!run) return undefined;

    const step = labelAt(raw, 'step-index') ?? '';
    return {
      ...run,
      purpose:
        run.owner.kind === 'Experiment'
          ? 'experiment'
          : (PURPOSES.get(labelAt(raw, 'rollout-type')) ?? 'other'),
      stepIndex: /^\d{1,9}$/.test(step) ? Number(step) : undefined,
      metrics: listAt(raw, 'status', 'metricResults')
        .slice(0, MAX_METRICS)
        .map(metricOf),
    };
  },
};
