import { lstatSync, statSync } from 'node:fs';
import type { Context, Environment } from '../../Command';
import { CliError } from '../../errors';
import { OTHER_SOURCE, OTHER_SOURCE_ADVICE } from '../../options/variables';
import type { Source } from '../../repository/Source';
import type { SourceOptions } from '../options';
import { requireAllowedRemote } from '../remotes';

const isUrl = (name: string) => /^[a-z][\w+.-]*:\/\//i.test(name);
const isGlob = (name: string) => !isUrl(name) && /[*?[]/.test(name);

/** Refuses a name with a variable, so that it is not skipped as a missing file. */
function refuseVariables(name: string, subject: string): void {
  if (OTHER_SOURCE.test(name))
    throw new CliError(`${subject} ${OTHER_SOURCE_ADVICE}`);
  if (/\$[{\w]/.test(name))
    throw new CliError(
      `${subject} does not exist. Variables are replaced only in plugin parameters, so write the path out.`,
    );
}

function existingFile(path: string, subject: string, source: Source) {
  const real = source.confine(path, subject);
  if (!real) return undefined;
  if (!statSync(real).isFile()) throw new CliError(`${subject} is not a file`);
  return real;
}

/** The path or allowed URL of a file for Helm; `undefined` if it does not exist. */
export function locate(
  name: string,
  option: string,
  source: Source,
  env: Environment,
): string | undefined {
  const subject = `${option}: "${name}"`;
  if (isUrl(name)) {
    requireAllowedRemote(name, subject, env);
    return name;
  }
  const path = source.resolveFile(name, subject);
  const real = existingFile(path, subject, source);
  // To Argo CD, a link and its target are one value file.
  if (real) return lstatSync(path).isSymbolicLink() ? real : path;
  refuseVariables(name, subject);
  return undefined;
}

export function missing(name: string, option: string): never {
  const base = name.startsWith('/')
    ? "the repository's root"
    : "the chart's directory";
  const fault = isGlob(name) ? 'matches no file' : 'does not exist';
  throw new CliError(
    `${option}: "${name}" ${fault}; the path starts at ${base}`,
  );
}

async function matchesOf(glob: string, source: Source): Promise<string[]> {
  const subject = `values: "${glob}"`;
  const { matchFiles } = await import('./matchFiles');
  const matches = matchFiles(glob, subject, source).filter(path =>
    existingFile(path, `${subject}: ${source.show(path)}`, source),
  );
  if (matches.length === 0) refuseVariables(glob, subject);
  return matches;
}

/** As in Argo CD, a file counts once: where it is first named, else where it first matches. */
export async function valueFiles({
  source,
  options,
  env,
}: Context<SourceOptions>): Promise<string[]> {
  const names = options.values ?? [];
  const named = names.map(name =>
    isGlob(name) ? undefined : locate(name, 'values', source, env),
  );
  const files = new Set<string>();
  for (const [at, name] of names.entries()) {
    const matches = isGlob(name) ? await matchesOf(name, source) : [];
    const file = named[at];
    if (file) files.add(file);
    else if (matches.length === 0 && !options['ignore-missing-value-files'])
      missing(name, 'values');
    for (const match of matches) if (!named.includes(match)) files.add(match);
  }
  return [...files];
}
