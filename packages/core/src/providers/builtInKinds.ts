// Apart from the kinds' specs, so that `capstan render` loads no catalog validator.
import { stringMapAt } from '../kubernetes';
import { rolloutWorkloadKind } from './argoRollouts/workloadKind';
import * as status from '../workloads/status';
import type { WorkloadKind } from '../workloads/model';

const inGroup = (group: string, kind: string) => ({
  kind,
  group,
  versions: ['v1'],
  plural: `${kind.toLowerCase()}s`,
});

/** The kinds that can become components without any configuration. */
export const BUILT_IN_WORKLOAD_KINDS: readonly WorkloadKind[] = [
  rolloutWorkloadKind,
  { ...inGroup('apps', 'Deployment'), status: status.deployment },
  { ...inGroup('apps', 'StatefulSet'), status: status.statefulSet },
  { ...inGroup('apps', 'DaemonSet'), status: status.daemonSet },
  { ...inGroup('batch', 'CronJob'), status: status.cronJob },
  {
    ...inGroup('', 'Service'),
    status: status.service,
    selector: raw => stringMapAt(raw, 'spec', 'selector'),
  },
];
