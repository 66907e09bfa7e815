import { join } from 'node:path';
import type { Context, Environment } from '../../Command';
import { CliError } from '../../errors';
import { ManifestError, readManifests, type Manifest } from '../../manifests';
import { decodeFile } from '../../manifests/readManifests';
import type { Source } from '../../repository/Source';
import { capabilityFlags } from '../capabilities';
import type { SourceOptions } from '../options';
import { ProgramFailure, runProgram } from '../programs';
import { destinationOf, type Renderer } from '../Renderer';
import { checkChart } from './checkChart';
import { withDependencies } from './dependencies';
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
async function templateArguments(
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

const MISSING_DEPENDENCY =
  /found in (Chart|requirements)\.yaml, but missing in charts/;

/** Reads Helm's output, and traces each object to the template named above it. */
function readOutput(bytes: Buffer, source: Source): Manifest[] {
  const text = decodeFile(bytes, "Helm's output");
  let current = source.show(join(source.directory, 'Chart.yaml'));
  const templates = text.split(/\r\n?|\n/).map(line => {
    const [, name] = /^# Source: [^/]+\/(.+)/.exec(line) ?? [];
    if (name) current = source.show(join(source.directory, name));
    return current;
  });
  const templateAt = (line = 1) => templates[line - 1] ?? current;
  try {
    return readManifests(text, '').map(({ object, line }) => ({
      object,
      file: templateAt(line),
    }));
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    throw new ManifestError(
      templateAt(error.line),
      undefined,
      `once rendered, ${error.reason}`,
    );
  }
}

export const renderChart: Renderer = async context => {
  const { source, options } = context;
  // Templates must not depend on whichever cluster the user last worked with.
  const env = { ...context.env, KUBECONFIG: '/dev/null' };
  const isolated = { ...context, env };
  checkChart(source.directory, isolated);
  const args = await templateArguments(isolated);
  const template = (cwd: string) =>
    runProgram('helm', args, { cwd, env, input: options['inline-values'] });

  const { stdout, warnings } = await template(source.directory).catch(
    async error => {
      const lacksDependency =
        error instanceof ProgramFailure &&
        MISSING_DEPENDENCY.test(error.message);
      if (!lacksDependency) throw error;
      return template(await withDependencies(isolated));
    },
  );
  return { manifests: readOutput(stdout, source), warnings };
};
