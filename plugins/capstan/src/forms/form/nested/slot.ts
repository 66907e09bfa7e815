import type {
  FormValuePath,
  FormValueSchema,
  FormViolation,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ComponentType, ReactNode } from 'react';
import { range } from '../inputs';

/** One value of a nested input, and what its control needs. */
export interface Slot {
  schema: FormValueSchema;
  label: string;
  path: FormValuePath;
  value: unknown;
  /** What the resource that is being edited has here. */
  stored?: unknown;
  /** Those on the value, or within it. */
  violations: FormViolation[];
  /** Only a property can be left unset. The others are removed by their list or map. */
  usedAs: 'property' | 'item' | 'entry';
  isRequired?: boolean;
  isLocked: boolean;
  /** The buttons that its list or map adds. */
  actions?: ReactNode;
  /** `undefined` unsets it. `path` is the value within that the user has changed. */
  onChange(value: unknown, path: FormValuePath): void;
  /** Renders a value within it. Passing it keeps the modules free of cycles. */
  Control: ComponentType<Slot>;
}

/** The parts of a slot that follow from its parent's. */
export function within(parent: Slot, step: string | number) {
  const { path, violations, isLocked, Control } = parent;
  return {
    path: [...path, step],
    violations: violations.filter(it => it.path?.[path.length] === step),
    isLocked,
    Control,
  };
}

/** The violations that none of the given members shows. */
export const ownViolations = (
  { path, violations }: Slot,
  steps: FormValuePath,
) =>
  violations.filter(it => !steps.some(step => step === it.path?.[path.length]));

export function wordsFor(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** The words under the heading of a list or an object. */
export function describeGroup({ schema, isLocked }: Slot): string {
  const { hint, minItems, maxItems, oneOf, anyOf, properties } = schema;
  const listed = (sets: string[][]) =>
    sets
      .map(keys =>
        keys
          .map(key => properties?.find(it => it.key === key)?.label)
          .join(' and '),
      )
      .join(', ');
  const hasDefault = Object.keys(Object(schema.default)).length > 0;
  return [
    hint && (/[.!?:]$/.test(hint) ? hint : `${hint}.`),
    range(
      minItems || undefined,
      maxItems,
      (maxItems ?? minItems) === 1 ? ' entry' : ' entries',
    ),
    oneOf && `Give exactly one of: ${listed(oneOf)}.`,
    anyOf && `Give at least one of: ${listed(anyOf)}.`,
    hasDefault && `If nothing is entered: ${wordsFor(schema.default)}.`,
    schema.immutable && `It cannot be changed${isLocked ? '' : ' later'}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
