import type {
  FormValuePath,
  FormValueSchema,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { getOrCreate } from '../../collections/getOrCreate';
import { isSameJson, stableJson } from '../../collections/stableJson';
import { isFields, valueAt, type Fields } from '../../kubernetes';
import { coerce } from '../input/coerce';
import { LIMITS } from '../limits';
import type { FormField, Violation } from '../model';
import { isEmpty } from '../values';
import {
  alternativesFault,
  identityOfItem,
  scalarFault,
  sizeFault,
} from './faults';
import { schemaWithin, violationWithin } from './paths';

interface Place {
  schema: FormValueSchema;
  path: FormValuePath;
  /** What the resource has here. */
  stored?: unknown;
  /** Within a list, an object replaces the stored one. Elsewhere it is merged into it. */
  isWhole: boolean;
}

function entriesOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isFields(value) ? Object.entries(value) : [];
}

/** A value without what the form does not ask for. */
function visiblePart(schema: FormValueSchema, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    entriesOf(value).flatMap(([step, inner]) => {
      const own = schemaWithin(schema, step);
      return own ? [[step, visiblePart(own, inner)]] : [];
    }),
  );
}

/** Each key of a value that the form does not ask for, with the schema of its object. */
function* hiddenKeys(
  schema: FormValueSchema,
  value: unknown,
  path: FormValuePath = [],
): Generator<{ schema: FormValueSchema; path: FormValuePath; fact: string }> {
  for (const [step, inner] of entriesOf(value)) {
    const [own, at] = [schemaWithin(schema, step), [...path, step]];
    if (own) yield* hiddenKeys(own, inner, at);
    else yield { schema, path: at, fact: stableJson([step, inner]) };
  }
}

/**
 * Merges an answer into the stored value of a field that has a schema. What the
 * answer leaves as it is stays exactly so, and is not judged again.
 */
export class NestedValue {
  readonly value: unknown;
  readonly violations: Violation[] = [];
  /** What the resource has at each place of the schema, since an item may have moved. */
  readonly #known = new Map<FormValueSchema, Set<string>>();

  /** @param stored - Undefined for a new resource. */
  constructor(
    private readonly field: FormField,
    schema: FormValueSchema,
    given: unknown,
    private readonly stored: unknown,
  ) {
    if (stored !== undefined) this.#remember(schema, stored);
    const root = { schema, path: [], stored, isWhole: false };
    this.value = this.#settle(root, isEmpty(given) ? {} : given);
    if (this.violations.length === 0) this.#refuseCopies(schema);
  }

  /** A hidden key may move with its item, but a second item may not have it too. */
  #refuseCopies(root: FormValueSchema): void {
    const spare = new Map<FormValueSchema, Map<string, number>>();
    const count = (schema: FormValueSchema, fact: string, more: number) => {
      const counts = getOrCreate(
        spare,
        schema,
        () => new Map<string, number>(),
      );
      const left = (counts.get(fact) ?? 0) + more;
      counts.set(fact, left);
      return left;
    };
    for (const it of hiddenKeys(root, this.stored))
      count(it.schema, it.fact, 1);
    for (const it of hiddenKeys(root, this.value))
      if (count(it.schema, it.fact, -1) < 0)
        this.#report(it.path, 'is not a field of this form');
  }

  #remember(schema: FormValueSchema, value: unknown): void {
    const known = getOrCreate(this.#known, schema, () => new Set<string>());
    known.add(stableJson([value]));
    for (const [step, inner] of entriesOf(value)) {
      const own = schemaWithin(schema, step);
      if (own) this.#remember(own, inner);
      else known.add(stableJson([step, inner]));
    }
  }

  #knows(schema: FormValueSchema, ...fact: unknown[]): boolean {
    return this.#known.get(schema)?.has(stableJson(fact)) ?? false;
  }

  #report(path: FormValuePath, fault: string | undefined): void {
    if (fault && this.violations.length < LIMITS.problems)
      this.violations.push(violationWithin(this.field, path, fault));
  }

  #settle(place: Place, given: unknown): unknown {
    const { schema, stored, isWhole } = place;
    if (isSameJson(given, stored)) return stored;
    if (isWhole && stored === undefined && this.#knows(schema, given))
      return given;
    const value = this.#typed(place, given);
    this.#holdStill(place, value);
    return value;
  }

  #holdStill({ schema, path, stored }: Place, value: unknown): void {
    const before = stored ?? schema.default;
    const isEdit = this.stored !== undefined;
    if (!schema.immutable || !isEdit || before === undefined) return;
    // A default applies only within an object that was there.
    const parent = valueAt(this.stored, ...path.slice(0, -1).map(String));
    if (parent !== undefined && !isSameJson(value ?? schema.default, before))
      this.#report(path, 'cannot be changed');
  }

  #typed(place: Place, given: unknown): unknown {
    const { schema, path } = place;
    const { type } = schema;
    if (given === null) return null;
    if (type === 'array') return this.#list(place, given);
    if (type === 'object' || (type === 'any' && isFields(given)))
      return this.#object(place, given);
    if (type === 'any') return given;
    const isEither = type === 'int-or-string';
    const isCount = isEither && /^-?\d{1,15}$/.test(String(given).trim());
    const eitherType = isCount ? 'integer' : 'string';
    const { value = '', fault } = coerce(given, isEither ? eitherType : type);
    const isMissing = value === '' && type !== 'string';
    this.#report(
      path,
      fault ?? (isMissing ? 'is required' : scalarFault(schema, value)),
    );
    return fault ? given : value;
  }

  #list(place: Place, given: unknown): unknown {
    const { schema, path, stored } = place;
    const { items = { type: 'any' } } = schema;
    if (!Array.isArray(given)) {
      this.#report(path, 'must be a list');
      return given;
    }
    // An item that is sent without its hidden keys gets them back, if it can be recognised.
    const markOf = (item: unknown) =>
      identityOfItem(schema, item) ?? stableJson(visiblePart(items, item));
    const twins = Map.groupBy(Array.isArray(stored) ? stored : [], markOf);
    const sent = new Set(given.map(it => stableJson([it])));
    const seen = new Set<string>();
    const list = given.map((item, index) => {
      const at = [...path, index];
      const alike = twins.get(markOf(item)) ?? [];
      const twin =
        alike.find(it => isSameJson(it, item)) ??
        alike.find(it => !sent.has(stableJson([it])));
      if (twin !== undefined) alike.splice(alike.indexOf(twin), 1);
      const own = { schema: items, path: at, stored: twin, isWhole: true };
      const value = this.#settle(own, item);
      const identity = identityOfItem(schema, value);
      if (value === null && !items.nullable && twin !== null)
        this.#report(at, 'is required');
      else if (identity !== undefined && seen.has(identity))
        this.#report(at, 'repeats an earlier entry');
      if (identity !== undefined) seen.add(identity);
      return value;
    });
    this.#report(path, sizeFault(schema, list.length));
    return list;
  }

  #object(place: Place, given: unknown): unknown {
    const { schema, path, stored, isWhole } = place;
    if (!isFields(given)) {
      this.#report(path, 'must be an object');
      return given;
    }
    const before = new Map(isFields(stored) ? Object.entries(stored) : []);
    const result = new Map(
      [...before].filter(
        ([key]) =>
          !isWhole || Object.hasOwn(given, key) || !schemaWithin(schema, key),
      ),
    );
    const declared = new Map(schema.properties?.map(it => [it.key, it]));
    for (const key of new Set([...declared.keys(), ...Object.keys(given)])) {
      const [answer, at] = [valueAt(given, key), [...path, key]];
      const own = schemaWithin(schema, key);
      if (!own) {
        if (answer === null && !before.has(key)) continue;
        if (this.#knows(schema, key, answer)) result.set(key, answer);
        else this.#report(at, 'is not a field of this form');
        continue;
      }
      const inner = { schema: own, path: at, stored: before.get(key), isWhole };
      if (
        answer !== undefined &&
        !this.#clears(inner, answer, declared.has(key))
      )
        result.set(key, this.#settle(inner, answer));
      else if (answer !== undefined && result.delete(key))
        this.#holdStill(inner, undefined);
      if (declared.get(key)?.required && !result.has(key))
        this.#supply(inner, result, key);
    }
    const object: Fields = Object.fromEntries(result);
    this.#report(
      path,
      sizeFault(schema, result.size) ?? alternativesFault(schema, object),
    );
    return object;
  }

  /** In a map, an empty text is a value. */
  #clears(place: Place, answer: unknown, isDeclared: boolean): boolean {
    const { schema, stored, isWhole } = place;
    if (answer === stored || (isWhole && this.#knows(schema, answer)))
      return false;
    if (answer === null) return !(isDeclared && schema.nullable);
    return isDeclared && typeof answer === 'string' && answer.trim() === '';
  }

  /** A required list or object may be empty, which nobody has to say. */
  #supply(place: Place, result: Map<string, unknown>, key: string): void {
    const { type } = place.schema;
    if (type === 'object')
      result.set(key, this.#object({ ...place, isWhole: true }, {}));
    else if (type === 'array') result.set(key, this.#list(place, []));
    else this.#report(place.path, 'is required');
  }
}
