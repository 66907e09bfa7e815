import { compareText, isFields } from '../kubernetes';

/** JSON whose text does not depend on the order of keys. */
export function stableJson(data: unknown): string {
  return JSON.stringify(data ?? null, (_key, value: unknown) =>
    isFields(value)
      ? Object.fromEntries(
          Object.entries(value).sort(([a], [b]) => compareText(a, b)),
        )
      : value,
  );
}

/** Whether two values have the same JSON, but for the order of keys. */
export function isSameJson(a: unknown, b: unknown): boolean {
  if (a === b || a === undefined || b === undefined) return a === b;
  // Keys are nearly always in the same order, and sorting them is slow.
  const [textA, textB] = [JSON.stringify(a), JSON.stringify(b)];
  return (
    textA === textB ||
    (textA.length === textB.length && stableJson(a) === stableJson(b))
  );
}
