import type { RolloutStep } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  headOf,
  isFields,
  listAt,
  numberAt,
  stringAt,
  valueAt,
} from '../../kubernetes';

export type StepDefinition = Omit<RolloutStep, 'state'>;

const MAX_LABEL_LENGTH = 200;
const SECONDS_PER_UNIT: Record<string, number> = {
  h: 3600,
  m: 60,
  s: 1,
  ms: 1e-3,
  us: 1e-6,
  µs: 1e-6,
  μs: 1e-6,
  ns: 1e-9,
};
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ms|us|µs|μs|ns|h|m|s)/gy;
/** Argo counts seconds in 32 bits. */
const MAX_SECONDS = 2 ** 31 - 1;

/** Reads whole seconds, as a number or as digits, or a Go duration such as `1h30m`. */
export function durationSeconds(value: unknown): number | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).replace(/^\+/, '');
  if (text === '' || text.length > 64) return undefined;
  const parts = [
    ...(/^\d+$/.test(text) ? `${text}s` : text).matchAll(DURATION_PART),
  ];
  if (parts.reduce((sum, [part]) => sum + part.length, 0) < text.length)
    return undefined;
  const seconds = parts.reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * SECONDS_PER_UNIT[unit],
    0,
  );
  return seconds <= MAX_SECONDS ? Math.floor(seconds) : undefined;
}

function formatSeconds(total: number): string {
  const parts = Object.entries({
    h: Math.floor(total / 3600),
    m: Math.floor(total / 60) % 60,
    s: total % 60,
  }).flatMap(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : []));
  return parts.join(' ') || '0s';
}

function formatWeight(weight: number, max: number): string {
  return max === 100 ? `${weight}%` : `${weight} of ${max}`;
}

function pauseLabel(pause: unknown): string {
  const duration = valueAt(pause, 'duration');
  if (duration === undefined || duration === null)
    return 'Pause until promoted';
  const seconds = durationSeconds(duration);
  return seconds === undefined
    ? 'Pause with an invalid duration'
    : `Pause for ${formatSeconds(seconds)}`;
}

function scaleLabel(scale: unknown, max: number): string {
  const replicas = numberAt(scale, 'replicas');
  const weight = numberAt(scale, 'weight');
  if (valueAt(scale, 'matchTrafficWeight') === true)
    return 'Scale the canary to match its traffic';
  if (replicas !== undefined)
    return `Scale the canary to ${replicas} ${replicas === 1 ? 'pod' : 'pods'}`;
  return weight === undefined
    ? 'Scale the canary'
    : `Scale the canary to ${formatWeight(weight, max)}`;
}

function routeLabel(type: string, route: unknown): string {
  // A route without a match is removed.
  const verb = listAt(route, 'match').length > 0 ? 'Set' : 'Remove';
  return `${verb} ${type} route ${stringAt(route, 'name') ?? ''}`.trim();
}

function withNames(title: string, step: unknown, field: string): string {
  const names = listAt(step, 'templates').flatMap(
    template => stringAt(template, field) ?? [],
  );
  return names.length > 0 ? `${title}: ${names.join(', ')}` : title;
}

/** Labels name templates and routes only, since arguments and plugin settings can hold credentials. */
const LABELS = new Map<string, (value: unknown, max: number) => string>([
  ['pause', pauseLabel],
  ['analysis', value => withNames('Analysis', value, 'templateName')],
  ['experiment', value => withNames('Experiment', value, 'name')],
  ['setCanaryScale', scaleLabel],
  ['setHeaderRoute', value => routeLabel('header', value)],
  ['setMirrorRoute', value => routeLabel('mirror', value)],
  ['plugin', value => `Plugin ${stringAt(value, 'name') ?? ''}`.trim()],
]);
const TYPES = ['pause', 'analysis', 'experiment'] as const;

export function describeStep(step: unknown, max: number): StepDefinition {
  const weight = numberAt(step, 'setWeight');
  if (weight !== undefined)
    return {
      type: 'weight',
      label: `Set weight to ${formatWeight(weight, max)}`,
    };
  const entries = Object.entries(isFields(step) ? step : {});
  const [key, value] = entries.find(([, it]) => it !== null) ?? [''];
  const label =
    LABELS.get(key)?.(value, max) ?? (key ? `Step ${key}` : 'Empty step');
  const type = TYPES.find(it => it === key) ?? 'other';
  return { type, label: headOf(label, MAX_LABEL_LENGTH) };
}
