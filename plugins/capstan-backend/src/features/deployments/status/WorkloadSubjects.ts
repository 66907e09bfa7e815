import type { Provider } from '@capstan-gitops/backstage-plugin-capstan-node';
import { workloadActionOf, type Workload } from '@capstan-gitops/core';
import type { SharedServices } from '../../../services/SharedServices';
import type { Placed } from '../../../workloads/WorkloadIndex';
import {
  workloadActions,
  type ToolOf,
} from '../workloadActions/workloadActions';
import type { PlacementReads } from './PlacementReads';
import { ProviderHost, type ActionSubject } from './ProviderHost';

/** Makes a workload itself the subject of actions, which are then guarded as a provider's are. */
export class WorkloadSubjects {
  readonly #host: ProviderHost<Provider<Workload>>;

  constructor(
    private readonly services: SharedServices,
    toolOf: ToolOf,
  ) {
    const actions = workloadActions(services.graph, services.mirror, toolOf);
    const provider = { id: 'kubernetes', title: 'Kubernetes', actions };
    this.#host = new ProviderHost(provider, services, () => {});
  }

  /** Only for a workload that nothing steers, since a change of its template would start a release. */
  of(placed: Placed, reads: PlacementReads): ActionSubject | undefined {
    const { graph, config } = this.services;
    const { workload } = reads;
    const { object } = placed;
    const isActedOn =
      config.rollouts.actions.allowWorkload.length > 0 &&
      workloadActionOf(workload) &&
      graph.steering.isKnown(object) &&
      !graph.steering.of(object) &&
      !graph.primaryOf(object);
    if (!isActedOn || !placed.workload) return undefined;
    const host = this.#host;
    const { spec } = graph
      .workloadKinds()
      .find(
        ({ spec: { group, kind } }) =>
          group === workload.group && kind === workload.kind,
      )!;
    const { objects } = reads.readerFor(host);
    const { cluster } = object;
    const target = { cluster, object: placed.workload, workload, objects };
    const source = graph.sourceOf(object);
    return { part: 'workload', host, kind: spec, source, target, reads };
  }
}
