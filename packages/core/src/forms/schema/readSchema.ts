import type {
  FormProperty,
  FormValueSchema,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  excerpt,
  isFields,
  listAt,
  numberAt,
  stringAt,
  valueAt,
  withoutUndefined,
} from '../../kubernetes';
import { typeOfSchema } from '../input/crdSchema';
import { boundsOf } from '../input/describeForm';
import { LIMITS } from '../limits';

const MAX_HINT = 600;
/** A request's body is the first level. */
const MAX_DEPTH = LIMITS.depth - 1;
const ANY: FormValueSchema = { type: 'any' };
const TEXT: FormValueSchema = { type: 'string' };
const IMMUTABLE =
  /^\(?(?:self(\.\w+)?==oldSelf(\.\w+)?|oldSelf(\.\w+)?==self(\.\w+)?)\)?$/;

/** A node of a CRD's schema, and the same node as its author wrote it. */
interface Place {
  node: unknown;
  written: unknown;
  /** From `spec`, without the steps into lists and maps. */
  path: string;
  depth: number;
  /** Only the API server knows which old item a new one is compared with. */
  isInList: boolean;
}

const inside = (place: Place, ...steps: string[]): Place => ({
  ...place,
  node: valueAt(place.node, ...steps),
  written: valueAt(place.written, ...steps),
  depth: place.depth + 1,
});

const isSet = (node: unknown, key: string) =>
  valueAt(node, key) === true || undefined;

const textsAt = (node: unknown, key: string) =>
  listAt(node, key).filter(it => typeof it === 'string');

const unlessEmpty = <T>(list: T[]) => (list.length > 0 ? list : undefined);

/** `storageGB` gives "Storage GB", and `max_size` "Max size". */
export function labelOf(key: string): string {
  const words = key
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z]{2})/g, '$1 $2')
    .split(/[ _-]+/)
    .map(word => (/^[A-Z][a-z\d]+$/.test(word) ? word.toLowerCase() : word));
  const text = words.join(' ').trim() || key;
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What a node's rules hold still: `''` for itself, and `.key` for a property. */
function immutablesOf(node: unknown): string[] {
  return listAt(node, 'x-kubernetes-validations').flatMap(it => {
    const rule = stringAt(it, 'rule')?.replace(/\s/g, '') ?? '';
    const match = IMMUTABLE.exec(rule);
    const [, left = '', right = '', oldLeft = '', oldRight = ''] = match ?? [];
    return match && left === right && oldLeft === oldRight
      ? left + oldLeft
      : [];
  });
}

/** Gives one list of each branch, if no branch says anything else. Other branches are left to the API server. */
function branchesOf(node: unknown, junctor: string, key: string) {
  const branches = listAt(node, junctor);
  const isPlain = branches.every(
    it => isFields(it) && Object.keys(it).join() === key,
  );
  return isPlain ? branches.map(it => listAt(it, key)) : [];
}

function choicesOf(node: unknown): FormValueSchema['enum'] {
  const listed =
    unlessEmpty(listAt(node, 'enum')) ??
    ['oneOf', 'anyOf'].flatMap(it => branchesOf(node, it, 'enum').flat());
  return unlessEmpty(
    listed.filter(
      it =>
        typeof it === 'string' ||
        typeof it === 'number' ||
        typeof it === 'boolean',
    ),
  );
}

/** Turns the schema of a kind's `spec` into what its form asks. Throws if it is too large. */
export class SchemaReader {
  readonly warnings: { key: string; message: string }[] = [];
  /** Those of the paths to hide that the schema has. */
  readonly found = new Set<string>();
  #count = 0;

  constructor(private readonly hidden: ReadonlySet<string>) {}

  read(node: unknown, written: unknown): FormValueSchema {
    return this.#value({ node, written, path: '', depth: 0, isInList: false });
  }

  #value(place: Place): FormValueSchema {
    const { node, path } = place;
    if (++this.#count > LIMITS.schemaFields)
      throw new Error(
        `the schema has more than the limit of ${LIMITS.schemaFields} fields. List its larger parts under hide`,
      );
    if (place.depth > MAX_DEPTH)
      throw new Error(
        `spec.${path} is nested more than the limit of ${MAX_DEPTH} levels. List it under hide`,
      );
    const type = isSet(node, 'x-kubernetes-int-or-string')
      ? 'int-or-string'
      : (typeOfSchema(node) ??
        (valueAt(node, 'properties') ? 'object' : 'any'));
    const hint = stringAt(node, 'description');
    return withoutUndefined({
      type: type === 'enum' ? 'string' : type,
      hint: hint && excerpt(hint.trim(), MAX_HINT),
      default: valueAt(node, 'default') ?? undefined,
      enum: choicesOf(node),
      format: stringAt(node, 'format'),
      nullable: isSet(node, 'nullable'),
      immutable:
        (!place.isInList && immutablesOf(node).includes('')) || undefined,
      ...boundsOf(node),
      multipleOf: numberAt(node, 'multipleOf'),
      minItems: numberAt(node, 'minItems') ?? numberAt(node, 'minProperties'),
      maxItems: numberAt(node, 'maxItems') ?? numberAt(node, 'maxProperties'),
      ...(type === 'array' && this.#list(place)),
      ...(type === 'object' && this.#object(place)),
    });
  }

  #list(place: Place): Partial<FormValueSchema> {
    const { node } = place;
    const listType = stringAt(node, 'x-kubernetes-list-type') ?? 'atomic';
    return {
      items: this.#value({ ...inside(place, 'items'), isInList: true }),
      uniqueBy:
        listType === 'atomic'
          ? undefined
          : textsAt(node, 'x-kubernetes-list-map-keys'),
    };
  }

  #object(place: Place): Partial<FormValueSchema> {
    const { node } = place;
    const required = new Set(textsAt(node, 'required'));
    const fixed = place.isInList ? [] : immutablesOf(node);
    const declared = Object.keys(Object(valueAt(node, 'properties')));
    const hidden: string[] = [];
    const ranked: { property: FormProperty; order: number }[] = [];
    const isOpen = isSet(node, 'x-kubernetes-preserve-unknown-fields');
    const others = valueAt(node, 'additionalProperties');
    // An embedded resource has these without declaring them.
    const implied = isSet(node, 'x-kubernetes-embedded-resource')
      ? ['apiVersion', 'kind'].filter(key => !declared.includes(key))
      : [];
    for (const key of implied)
      ranked.push({
        property: { ...TEXT, key, label: labelOf(key), required: true },
        order: Infinity,
      });

    for (const key of declared) {
      const path = place.path ? `${place.path}.${key}` : key;
      const own = { ...inside(place, 'properties', key), path };
      const hints = own.written ?? own.node;
      const isNeeded =
        required.has(key) && valueAt(own.node, 'default') === undefined;
      if (this.hidden.has(path) || isSet(hints, 'x-ui-hidden')) {
        this.found.add(path);
        hidden.push(key);
        const message = 'is hidden, though it is required and has no default';
        if (isNeeded) this.warnings.push({ key: `spec.${path}`, message });
        continue;
      }
      const property = withoutUndefined<FormProperty>({
        ...this.#value(own),
        ...(fixed.includes(`.${key}`) && { immutable: true }),
        key,
        label: excerpt(stringAt(own.node, 'title') ?? labelOf(key), 100),
        required: isNeeded || undefined,
        advanced: isSet(hints, 'x-ui-advanced'),
      });
      const order = numberAt(hints, 'x-ui-order') ?? Infinity;
      ranked.push({ property, order });
    }

    const isOrdered = ranked.some(it => it.order !== Infinity);
    const rank = ({ order, property }: (typeof ranked)[number]) =>
      isOrdered ? order : Number(!property.required);
    ranked.sort(
      (a, b) =>
        rank(a) - rank(b) || compareText(a.property.key, b.property.key),
    );
    const asked = new Set<unknown>(ranked.map(it => it.property.key));
    const alternatives = (junctor: string) => {
      const sets = branchesOf(node, junctor, 'required');
      return sets.flat().every(key => asked.has(key))
        ? unlessEmpty(sets.map(keys => keys.map(String)))
        : undefined;
    };
    let values = isOpen || others === true ? ANY : undefined;
    if (isFields(others))
      values = this.#value(inside(place, 'additionalProperties'));
    // An open spec would otherwise take a hidden key that it does not declare.
    if (values && place.depth === 0)
      hidden.push(
        ...[...this.hidden].filter(
          key => !key.includes('.') && !hidden.includes(key),
        ),
      );
    return {
      properties: unlessEmpty(ranked.map(it => it.property)),
      values,
      hidden: unlessEmpty(hidden),
      oneOf: alternatives('oneOf'),
      anyOf: alternatives('anyOf'),
    };
  }
}
