// Only names, so that `capstan render` loads no code that reads workloads.
import { kindNamed } from './kinds';

/** The kinds that can become components without any configuration. */
export const BUILT_IN_WORKLOAD_KINDS = [
  kindNamed('argoproj.io', 'Rollout', 'v1alpha1'),
  kindNamed('apps', 'Deployment', 'v1'),
  kindNamed('apps', 'StatefulSet', 'v1'),
  kindNamed('apps', 'DaemonSet', 'v1'),
  kindNamed('batch', 'CronJob', 'v1'),
  kindNamed('', 'Service', 'v1'),
];
