import type { Environment } from '../Command';
import { CliError } from '../errors';
import type { SourceOptions } from './options';

/** As Argo CD does, keeps only the numbers: to Helm, "-gke.100" would mean a pre-release. */
function plainVersion(text: string): string {
  const [, numbers] = /^v?(\d+(?:\.\d+)+)/.exec(text) ?? [];
  if (numbers) return numbers.split('.').map(Number).join('.');
  throw new CliError(
    `the Kubernetes version "${text}" must start like 1.31 or v1.31.2`,
  );
}

/** What a chart learns of the destination cluster, as flags whose names start with `prefix`. */
export function capabilityFlags(
  prefix: '--' | '--helm-',
  options: SourceOptions,
  env: Environment,
): string[] {
  const version = options['kube-version']?.trim() || env.KUBE_VERSION?.trim();
  const apis = (options['api-versions'] ?? [env.KUBE_API_VERSIONS ?? ''])
    .flatMap(list => list.split(','))
    .filter(Boolean);
  return [
    ...(version ? [`${prefix}kube-version=${plainVersion(version)}`] : []),
    ...apis.map(api => `${prefix}api-versions=${api}`),
  ];
}
