import { statSync } from 'node:fs';
import type { Environment } from '../../commands';
import { CliError } from '../../errors';
import type { Source } from '../../repository/Source';
import type { SourceOptions } from '../options';
import { requireAllowedRemote } from '../remotes';
import { destinationOf } from '../Renderer';

function releaseName(options: SourceOptions, env: Environment): string {
  const name =
    options['release-name']?.trim() ||
    env.ARGOCD_APP_NAME?.replace(/^[^_]*_/, '') ||
    'release-name';
  // Helm runs the name as a template, which could read the sidecar's environment.
  if (!/^[a-z0-9][a-z0-9.-]{0,52}$/.test(name))
    throw new CliError(
      `"${name}" is not a valid release name; set release-name to at most 53 lower-case letters, digits, "-" or "."`,
    );
  return name;
}

/** The real path or allowed URL of a file for Helm; `undefined` if it does not exist. */
function locate(
  name: string,
  option: string,
  source: Source,
  env: Environment,
): string | undefined {
  const subject = `${option}: "${name}"`;
  if (/^[a-z][\w+.-]*:\/\//i.test(name)) {
    requireAllowedRemote(name, subject, env);
    return name;
  }
  const path = source.confine(source.resolveFile(name), subject);
  if (path && !statSync(path).isFile())
    throw new CliError(`${subject} is not a file`);
  return path;
}

function missing(name: string, option: string): never {
  const base = name.startsWith('/')
    ? "the repository's root"
    : "the chart's directory";
  throw new CliError(
    `${option}: "${name}" does not exist; the path starts at ${base}`,
  );
}

/** As Argo CD does: a comma is part of the value, unless the value is a `{list}`. */
const escapeCommas = (value: string) =>
  /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');

/** Helm reads `--values` and `--api-versions` as lines of CSV. */
const csv = (value: string) => `"${value.replaceAll('"', '""')}"`;

/** Every value is joined to its flag, so that none can be taken for a flag. */
export function templateArguments(
  source: Source,
  options: SourceOptions,
  env: Environment,
): string[] {
  const args = [
    'template',
    '.',
    `--name-template=${releaseName(options, env)}`,
    `--namespace=${options['helm-namespace']?.trim() || destinationOf(options, env)}`,
  ];
  const version = options['kube-version']?.trim() || env.KUBE_VERSION;
  if (version) args.push(`--kube-version=${version}`);

  for (const flag of ['set', 'set-string'] as const) {
    for (const [key, value] of options[flag] ?? [])
      args.push(`--${flag}=${key}=${escapeCommas(value)}`);
  }
  for (const [key, name] of options['set-file'] ?? []) {
    // Either would change where Helm takes the key to end and the path to begin.
    if (/,|\\$/.test(key))
      throw new CliError(`set-file: "${key}" is not a valid key`);
    const path =
      locate(name.trim(), 'set-file', source, env) ?? missing(name, 'set-file');
    args.push(`--set-file=${key}=${path.replace(/[\\,]/g, '\\$&')}`);
  }
  for (const name of options.values ?? []) {
    const path = locate(name, 'values', source, env);
    if (path) args.push(`--values=${csv(path)}`);
    else if (!options['ignore-missing-value-files']) missing(name, 'values');
  }
  if (options['inline-values']) args.push('--values=-');

  const apis =
    options['api-versions'] ?? env.KUBE_API_VERSIONS?.split(',') ?? [];
  for (const api of apis.filter(Boolean))
    args.push(`--api-versions=${csv(api)}`);
  if (!options['skip-crds']) args.push('--include-crds');
  if (options['skip-tests']) args.push('--skip-tests');
  if (options['skip-schema-validation']) args.push('--skip-schema-validation');
  return args;
}
