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
