import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

type Suite = (name: string, body: () => void) => void;
declare const describe: Suite & { skip: Suite };

/** A path inside the folder of real-world input that CAPSTAN_FIXTURES names. */
export function fixturesPath(...parts: string[]): string {
  const root = process.env.CAPSTAN_FIXTURES;
  if (!root) throw new Error('CAPSTAN_FIXTURES is not set');
  const path = resolve(root, ...parts);
  if (!existsSync(path)) {
    throw new Error(`${path} does not exist; check CAPSTAN_FIXTURES`);
  }
  return path;
}

/**
 * Like `describe`, but reported as skipped without CAPSTAN_FIXTURES. Jest runs the body
 * even then, so call `fixturesPath` only inside tests and hooks.
 */
export function describeWithFixtures(name: string, body: () => void): void {
  if (process.env.CAPSTAN_FIXTURES) {
    describe(name, body);
    return;
  }
  process.stderr.write(`Skipped, as CAPSTAN_FIXTURES is not set: ${name}\n`);
  describe.skip(`${name} (needs CAPSTAN_FIXTURES)`, body);
}
