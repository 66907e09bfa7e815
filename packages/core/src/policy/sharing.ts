import { shareParts } from '../collections';
import { Pool } from '../collections/Pool';
import type { Check, ResultSet } from './model';

/** Gives the function that makes reports share their equal checks, in place, to save memory. */
export function resultSharer(size: number): (results: ResultSet) => void {
  const checks = new Pool<Check>(size);
  return results => {
    results.checks = results.checks.map(check =>
      checks.get(JSON.stringify(check), () => shareParts(check)),
    );
  };
}
