import { stringMapAt } from '../kubernetes';
import { rolloutWorkloadKind } from './argoRollouts/workloadKind';
import { workloadSpec, type WorkloadSpec } from '../workloads/kinds';
import type { WorkloadSettings } from '../workloads/settings';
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

/** The built-in kinds of workload, and those that the configuration adds. The first of a name needs no group in refs. */
export function workloadKinds(settings: WorkloadSettings): WorkloadSpec[] {
  const all = [
    ...BUILT_IN_WORKLOAD_KINDS,
    ...settings.extraKinds.map(it => ({ ...it, versions: [it.version] })),
  ];
  return all.map(definition => {
    const first = all.find(({ kind }) => kind === definition.kind);
    const needsGroup = definition !== first || definition.kind === 'Namespace';
    return workloadSpec(definition, settings, needsGroup);
  });
}
