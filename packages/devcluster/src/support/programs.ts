import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

type Suite = (name: string, body: () => void) => void;
declare const describe: Suite & { skip: Suite };

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(program: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map(folder => join(folder, program))
    .find(isExecutable);
}

/** Those of the programs that are not on PATH. */
export function missingPrograms(programs: readonly string[]): string[] {
  return programs.filter(program => !findProgram(program));
}

/** Like `describe`, but reported as skipped unless all the programs are on PATH. */
export function describeWithPrograms(
  programs: readonly string[],
  name: string,
  body: () => void,
): void {
  const missing = missingPrograms(programs).join(', ');
  if (!missing) {
    describe(name, body);
    return;
  }
  process.stderr.write(`Skipped, as PATH has no ${missing}: ${name}\n`);
  describe.skip(`${name} (needs ${missing})`, body);
}
