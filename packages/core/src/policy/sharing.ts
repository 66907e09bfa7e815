import { Pool } from '../collections/Pool';
import type { Check, ResultSet } from './model';

const POOLED_CHECKS = 2_000;
const POOLED_TEXTS = 10_000;

/** Gives the function that makes reports share their equal checks and texts. */
export function resultSharer(
  size = POOLED_CHECKS,
): (results: ResultSet) => void {
  const checks = new Pool<Check>(size);
  const texts = new Pool<string>(POOLED_TEXTS);
  const shareTexts = <T extends object>(fields: T): T => {
    for (const [key, value] of Object.entries(fields)) {
      if (typeof value === 'string')
        Reflect.set(
          fields,
          key,
          texts.get(value, () => value),
        );
    }
    return fields;
  };
  return results => {
    results.checks = results.checks.map(check =>
      checks.get(JSON.stringify(check), () => {
        if (check.properties) shareTexts(check.properties);
        return shareTexts(check);
      }),
    );
  };
}
