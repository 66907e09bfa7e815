import { fail } from './failures';
import { doubleToString } from './library/conversions';
import { CelMap, isBoxed, keyOf, optional, typeOf, type Value } from './values';

function positionOf(index: Value): number {
  const key = keyOf(index);
  if (typeof key === 'bigint') return Number(key);
  return typeof index === 'number'
    ? fail(`unsupported index value ${index} in list`)
    : fail(`unsupported index type '${typeOf(index)}' in list`);
}

function lookUp(container: Value, index: Value): Value | undefined {
  const key = keyOf(index);
  if (key === undefined && typeof index !== 'number')
    fail(`invalid qualifier type: ${typeOf(index)}`);
  if (Array.isArray(container)) return container[positionOf(index)];
  return container instanceof CelMap && key !== undefined
    ? container.get(key)
    : undefined;
}

/** `a.?b` and `a[?b]`. */
export function accessIfPresent(container: Value, index: Value): Value {
  const target = isBoxed(container, 'optional') ? container.payload : container;
  return optional(target === undefined ? undefined : lookUp(target, index));
}

/** `a.b` and `a[b]`. After one optional step, all later ones are optional. */
export function access(container: Value, index: Value): Value {
  if (isBoxed(container, 'optional')) return accessIfPresent(container, index);
  const value = lookUp(container, index);
  if (value !== undefined) return value;
  const shown =
    typeof index === 'number' ? doubleToString(index) : keyOf(index);
  return Array.isArray(container)
    ? fail(`index out of bounds: ${shown}`)
    : fail(`no such key: ${shown}`);
}

/** `has(a.b)`. */
export function hasField(container: Value, field: string): boolean {
  const target = isBoxed(container, 'optional') ? container.payload : container;
  if (target instanceof CelMap) return target.has(field);
  return target !== undefined && lookUp(target, field) !== undefined;
}
