import {
  BUILT_IN_WORKLOAD_KINDS,
  impliedGroup,
  stringMapAt,
} from '../kubernetes';
import { workloadSpec, type WorkloadSpec } from '../workloads/kinds';
import type { WorkloadReaders } from '../workloads/model';
import type { WorkloadSettings } from '../workloads/settings';
import * as status from '../workloads/status';
import { rolloutReaders } from './argoRollouts/workloadKind';

const BUILT_IN_READERS: Record<string, WorkloadReaders> = {
  Rollout: rolloutReaders,
  Deployment: { status: status.deployment },
  StatefulSet: { status: status.statefulSet },
  DaemonSet: { status: status.daemonSet },
  CronJob: { status: status.cronJob },
  Service: {
    status: status.service,
    selector: raw => stringMapAt(raw, 'spec', 'selector'),
  },
};

/** The built-in kinds of workload, and those that the configuration adds. */
export function workloadKinds(settings: WorkloadSettings): WorkloadSpec[] {
  const all = [
    ...BUILT_IN_WORKLOAD_KINDS.map(it => ({
      ...it,
      ...BUILT_IN_READERS[it.kind],
    })),
    ...settings.extraKinds.map(it => ({ ...it, versions: [it.version] })),
  ];
  return all.map(definition => {
    const { group, kind } = definition;
    const needsGroup = group !== impliedGroup(kind, settings.extraKinds);
    return workloadSpec(definition, settings, needsGroup);
  });
}
