import type { Command, Environment } from '../Command';
import { CliError, EXIT, messageOf, UsageError } from '../errors';
import { describeOptions, parseFlags } from '../options';
import type { FluxObjectName } from './backend/PreviewRequest';
import {
  CLUSTER_OPTIONS,
  COMMON_OPTIONS,
  MANIFEST_OPTIONS,
  OPTIONS,
  type PreviewFlags,
} from './options';

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const OBJECT_NAME = /^[a-z0-9][-a-z0-9.]{0,252}$/;

export const help = () => `Usage: capstan preview --kubeconfig FILE [OPTION...]
       capstan preview PATH... [OPTION...]

Lists the entities that Capstan would make of clusters, or of rendered manifests,
and why each has its name and owner. PATH is a file, a folder, or - for stdin.
It runs the backend's own code, and writes nothing.

${describeOptions('Options', COMMON_OPTIONS)}
${describeOptions('Clusters', CLUSTER_OPTIONS)}
${describeOptions('Manifests', MANIFEST_OPTIONS)}
Exit status: 0 if everything was read, whatever problems were found; else 2.

Examples:
  capstan preview --kubeconfig capstan.kubeconfig --adopt
  capstan preview --kubeconfig capstan.kubeconfig --config app-config.yaml \\
    --catalog https://backstage.example.com
  helm template cart ./chart | capstan preview --adopt --application cart=-
  kustomize build apps | capstan preview --adopt flux.yaml --kustomization apps=-
`;

function checkFlags(flags: PreviewFlags, hasManifests: boolean): void {
  if (hasManifests === (flags.kubeconfig !== undefined))
    throw new UsageError('give either --kubeconfig or manifests');
  const [others, needed] = hasManifests
    ? [CLUSTER_OPTIONS, '--kubeconfig']
    : [MANIFEST_OPTIONS, 'manifests'];
  const stray = Object.keys(others).find(name => name in flags);
  if (stray) throw new UsageError(`--${stray} goes only with ${needed}`);
  if (flags.cluster?.trim() === '') throw new UsageError('--cluster is blank');
  if (flags.namespace !== undefined && !DNS_LABEL.test(flags.namespace))
    throw new UsageError(
      `"${flags.namespace}" cannot be the name of a namespace`,
    );
  const invalid = flags.application?.find(([name]) => !OBJECT_NAME.test(name));
  if (invalid)
    throw new UsageError(
      `"${invalid[0]}" cannot be the name of an Application`,
    );
}

function fluxPaths(
  kind: FluxObjectName['kind'],
  given: [string, string][] = [],
) {
  return given.map(([ref, path]) => {
    const [name, namespace, ...rest] = ref.split('/').reverse();
    const isValid =
      OBJECT_NAME.test(name) &&
      (namespace === undefined || DNS_LABEL.test(namespace));
    if (!isValid || rest.length > 0)
      throw new UsageError(
        `"${ref}" cannot be the NAME or NAMESPACE/NAME of a ${kind}`,
      );
    return { path, flux: { kind, namespace, name } };
  });
}

function catalogAt(address: string, env: Environment) {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new UsageError(
      '--catalog must be an http(s) URL without credentials, such as https://backstage.example.com',
    );
  const token = env.BACKSTAGE_TOKEN?.trim() || undefined;
  // Node's own complaint would quote the token.
  if (token && /[^!-~]/.test(token))
    throw new CliError('BACKSTAGE_TOKEN must be the token alone, on one line');
  const base = url.pathname.replace(/(\/api\/catalog)?\/?$/, '');
  return { url: `${url.origin}${base}/api/catalog`, token };
}

async function loadBackend() {
  // Node would print that its SQLite is experimental.
  process.removeAllListeners('warning');
  if (!process.getBuiltinModule('node:sqlite'))
    throw new CliError('preview needs Node.js 22.13 or later');
  return import('./backend');
}

export const run: Command['run'] = async (args, env) => {
  const { values: flags, positionals } = parseFlags(OPTIONS, args);
  const paths = [
    ...positionals.map(path => ({ path })),
    ...(flags.application ?? []).map(([application, path]) => ({
      path,
      application,
    })),
    ...fluxPaths('Kustomization', flags.kustomization),
    ...fluxPaths('HelmRelease', flags['helm-release']),
  ];
  checkFlags(flags, paths.length > 0);
  const catalog =
    flags.catalog === undefined ? undefined : catalogAt(flags.catalog, env);

  const warnings = new Set<string>();
  const warn = (message: string) => void warnings.add(message);
  const { runPreview } = await loadBackend();
  const { stdout, unread } = await runPreview({
    flags,
    paths,
    catalog,
    env,
    warn,
  }).catch((error: Error) => {
    throw error.name === 'InputError' ? new CliError(messageOf(error)) : error;
  });
  return {
    stdout,
    warnings: [
      // The mirror logs each failure too, once for each kind.
      ...[...warnings].filter(it => !/: (stale|forbidden)\. /.test(it)),
      ...unread.map(it => `the preview is incomplete. ${it}`),
    ],
    exitCode: unread.length > 0 ? EXIT.error : EXIT.ok,
  };
};
