import type { Context, Environment } from '../../Command';
import { CliError } from '../../errors';
import { capabilityFlags } from '../capabilities';
import type { SourceOptions } from '../options';
import { destinationOf } from '../Renderer';
import { locate, missing, valueFiles } from './valueFiles';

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

/** As Argo CD does: a comma is part of the value, unless the value is a `{list}`. */
const escapeCommas = (value: string) =>
  /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');

/** Helm reads `--values` as a line of CSV. */
const csv = (value: string) => `"${value.replaceAll('"', '""')}"`;

/** Every value is joined to its flag, so that none can be taken for a flag. */
export async function templateArguments(
  context: Context<SourceOptions>,
): Promise<string[]> {
  const { source, options, env } = context;
  const args = [
    'template',
    '.',
    `--name-template=${releaseName(options, env)}`,
    `--namespace=${options['helm-namespace']?.trim() || destinationOf(options, env)}`,
    ...capabilityFlags('--', options, env),
  ];

  for (const flag of ['set', 'set-string'] as const) {
    for (const [key, value] of options[flag] ?? [])
      args.push(`--${flag}=${key}=${escapeCommas(value)}`);
  }
  for (const [key, name] of options['set-file'] ?? []) {
    // A comma or a final backslash would change where Helm takes the key to end and the path to begin.
    if (/,|\\$/.test(key))
      throw new CliError(`set-file: "${key}" is not a valid key`);
    const path =
      locate(name.trim(), 'set-file', source, env) ?? missing(name, 'set-file');
    args.push(`--set-file=${key}=${path.replace(/[\\,]/g, '\\$&')}`);
  }
  for (const path of await valueFiles(context))
    args.push(`--values=${csv(path)}`);
  if (options['inline-values']) args.push('--values=-');

  if (!options['skip-crds']) args.push('--include-crds');
  if (options['skip-tests']) args.push('--skip-tests');
  if (options['skip-schema-validation']) args.push('--skip-schema-validation');
  return args;
}
