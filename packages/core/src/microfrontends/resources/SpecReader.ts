import { z } from 'zod';
import { headOf, valueAt } from '../../kubernetes';

const MAX_FAULTS = 5;
const MAX_FAULT_LENGTH = 300;

/** Treats absent, null and empty alike, as Go's JSON decoder does. */
export function unsetIfEmpty(value: unknown): unknown {
  return value === null || value === '' ? undefined : value;
}

export const optionalText = z.preprocess(unsetIfEmpty, z.string().optional());
export const listOf = <T extends z.ZodType>(item: T) =>
  z.preprocess(value => value ?? [], z.array(item));

/** Reads a spec field by field, so that a bad one leaves the others readable. */
export class SpecReader {
  readonly faults: string[] = [];

  constructor(private readonly spec: unknown) {}

  raw(...path: string[]): unknown {
    return unsetIfEmpty(valueAt(this.spec, ...path));
  }

  fault(message: string): void {
    if (this.faults.length < MAX_FAULTS)
      this.faults.push(headOf(message, MAX_FAULT_LENGTH));
  }

  /** `undefined` if the field is unset or wrong. */
  optional<T>(schema: z.ZodType<T>, ...path: string[]): T | undefined {
    const value = this.raw(...path);
    if (value === undefined) return undefined;
    const parsed = schema.safeParse(value);
    for (const issue of parsed.error?.issues ?? []) {
      const place = z.core.toDotPath(['spec', ...path, ...issue.path]);
      this.fault(`${place}: ${issue.message}`);
    }
    return parsed.data;
  }

  text(...path: string[]): string | undefined {
    return this.optional(z.string(), ...path);
  }

  list<T>(item: z.ZodType<T>, ...path: string[]): T[] {
    return this.optional(z.array(item), ...path) ?? [];
  }
}
