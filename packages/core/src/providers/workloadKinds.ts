import { workloadSpec, type WorkloadSpec } from '../workloads/kinds';
import type { WorkloadSettings } from '../workloads/settings';
import { BUILT_IN_WORKLOAD_KINDS } from './builtInKinds';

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
