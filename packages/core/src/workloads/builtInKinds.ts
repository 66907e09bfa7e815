import type { KindSpec } from '../kubernetes';

type KindName = Pick<KindSpec, 'kind' | 'group' | 'plural'> & {
  version: string;
};

/**
 * The kinds that can become components without any configuration.
 *
 * @public
 */
export const BUILT_IN_WORKLOAD_KINDS: readonly KindName[] = [
  {
    kind: 'Rollout',
    group: 'argoproj.io',
    version: 'v1alpha1',
    plural: 'rollouts',
  },
  { kind: 'Deployment', group: 'apps', version: 'v1', plural: 'deployments' },
  { kind: 'StatefulSet', group: 'apps', version: 'v1', plural: 'statefulsets' },
  { kind: 'DaemonSet', group: 'apps', version: 'v1', plural: 'daemonsets' },
  { kind: 'CronJob', group: 'batch', version: 'v1', plural: 'cronjobs' },
  { kind: 'Service', group: '', version: 'v1', plural: 'services' },
];
