import { openKubeconfig } from '@capstan-gitops/backstage-plugin-capstan-node/kubeconfig';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Command, Environment } from '../Command';
import { CliError, EXIT, messageOf, UsageError } from '../errors';
import { describeOptions, parseFlags, type OptionTable } from '../options';
import { readFile } from '../repository/files';
import { diagnose, type Diagnosis } from './diagnose';
import { rightsIn, shippedFeatures, type Feature } from './features';
import { toText } from './toText';

const TIMEOUT_MS = 15_000;

const OPTIONS = {
  kubeconfig: {
    type: 'string',
    value: 'FILE',
    help: 'Default: $KUBECONFIG_PATH, else $KUBECONFIG, else ~/.kube/config',
  },
  context: {
    type: 'array',
    value: 'NAME',
    help: 'Check this context. Default: all, as Capstan would watch all',
  },
  namespace: {
    type: 'array',
    value: 'NAME',
    short: 'n',
    help: 'Check for a Capstan that is limited to this namespace',
  },
  feature: {
    type: 'array',
    value: 'NAME',
    help: 'Require this feature or opt-in, instead of the default ones',
  },
  role: {
    type: 'array',
    value: 'FILE',
    help: "Also require the rules of this file's roles, such as your edited copy of an opt-in",
  },
  output: {
    type: 'string',
    short: 'o',
    choices: ['text', 'json'],
    help: 'Default: text',
  },
} as const satisfies OptionTable;

export const help = () => `Usage: capstan doctor [--kubeconfig FILE] [OPTION...]

Asks each cluster of a kubeconfig whether its user has the rights that each
feature needs, and prints the missing ones as roles that kubectl can apply.
It changes nothing.

${describeOptions('Options', OPTIONS)}
Exit status: 0 if nothing is missing, 1 if something is, 2 if a cluster could not
be checked.

Examples:
  capstan doctor --kubeconfig capstan.kubeconfig
  capstan doctor --kubeconfig capstan.kubeconfig -n shop -n payments
  capstan doctor --context production --feature rollout-actions > missing.yaml
`;

function defaultKubeconfig(env: Environment): string {
  if (env.KUBECONFIG_PATH) return env.KUBECONFIG_PATH;
  const paths = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (paths.length > 1)
    throw new UsageError(
      'KUBECONFIG names several files, and Capstan reads one; choose it with --kubeconfig',
    );
  return paths[0] ?? join(homedir(), '.kube', 'config');
}

function choose<T extends { name: string }>(
  what: string,
  all: T[],
  names: string[],
): T[] {
  const unknown = names.find(name => !all.some(it => it.name === name));
  if (unknown === undefined) return all.filter(it => names.includes(it.name));
  const known = all.map(it => it.name).join(', ');
  throw new UsageError(`"${unknown}" is not a ${what}; use one of: ${known}`);
}

const split = (values: string[] = []) => [
  ...new Set(values.flatMap(value => value.split(',')).map(it => it.trim())),
];

function featuresOf(names: string[], files: string[], namespaces: string[]) {
  const shipped = shippedFeatures(namespaces);
  const chosen: Feature[] =
    names.length === 0
      ? shipped
      : choose('feature', shipped, names).map(it => ({
          ...it,
          isOptIn: false,
        }));
  const own = files.map(file => ({
    name: file,
    isOptIn: false,
    rights: rightsIn(readFile(file, file), file, namespaces),
  }));
  return [...chosen, ...own];
}

function exitCodeOf(diagnoses: Diagnosis[]) {
  if (diagnoses.some(it => it.error)) return EXIT.error;
  return diagnoses.some(it => it.remedy.length > 0) ? EXIT.violation : EXIT.ok;
}

export const run: Command['run'] = async (args, env) => {
  const { values: options, positionals } = parseFlags(OPTIONS, args);
  const paths = [...positionals, options.kubeconfig].filter(
    it => it !== undefined,
  );
  if (paths.length > 1) throw new UsageError('name one kubeconfig');
  const path = paths[0] ?? defaultKubeconfig(env);

  const namespaces = split(options.namespace);
  const invalid = namespaces.find(
    it => !/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(it),
  );
  if (invalid !== undefined)
    throw new UsageError(`"${invalid}" cannot be the name of a namespace`);
  const features = featuresOf(
    split(options.feature),
    options.role ?? [],
    namespaces,
  );

  const warnings: string[] = [];
  const all = await openKubeconfig(path, {
    timeoutMs: TIMEOUT_MS,
    warn: message => warnings.push(message),
  }).catch(error => {
    throw new CliError(messageOf(error));
  });
  if (all.length === 0) throw new CliError(`${path} has no context`);
  const clusters = options.context
    ? choose('context', all, options.context)
    : all;
  const diagnoses = await Promise.all(
    clusters.map(cluster => diagnose(cluster, features, namespaces)),
  );
  return {
    stdout:
      options.output === 'json'
        ? `${JSON.stringify({ clusters: diagnoses }, null, 2)}\n`
        : toText(diagnoses),
    warnings,
    exitCode: exitCodeOf(diagnoses),
  };
};
