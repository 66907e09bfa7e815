import type { FormValueSchema } from '@capstan-gitops/backstage-plugin-capstan-common';
import { matchesRegex } from './conditions/comparisons';

type Bounds = Omit<FormValueSchema, 'type'>;

export function numberFault(bounds: Bounds, value: number): string | undefined {
  const { minimum = -Infinity, maximum = Infinity } = bounds;
  if (bounds.exclusiveMinimum && value <= minimum)
    return `must be more than ${minimum}`;
  if (bounds.exclusiveMaximum && value >= maximum)
    return `must be less than ${maximum}`;
  if (value < minimum) return `must be at least ${minimum}`;
  return value > maximum ? `must be at most ${maximum}` : undefined;
}

export function textFault(bounds: Bounds, value: string): string | undefined {
  const { minLength = 0, maxLength = Infinity, pattern } = bounds;
  const { length } = [...value];
  if (length < minLength) return `must be at least ${minLength} characters`;
  if (length > maxLength) return `must be at most ${maxLength} characters`;
  const isMismatch = pattern && matchesRegex(value, pattern) === false;
  return isMismatch ? `must match ${pattern}` : undefined;
}
