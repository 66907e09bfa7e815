import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorIndexService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  admitUse,
  equalTo,
  matchesSelector,
  objectKey,
  Sides,
  useOf,
  type InstanceTie,
} from '@capstan-gitops/core';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { Held } from '../../workloads/labelIndex';

/** Controllers put these on pods, so no pod template has them. */
const GENERATED_LABELS = [
  'rollouts-pod-template-hash',
  'pod-template-hash',
  'statefulset.kubernetes.io/pod-name',
];

type Tie = InstanceTie & { workload: ObjectRef; entityRef: string };

function isInFront(service: Held, { object, workload }: Held): boolean {
  const wanted = equalTo(service.workload.declaration.selector).filter(
    ({ key }) => !GENERATED_LABELS.includes(key),
  );
  // A Rollout that borrows its pod template has only its selector.
  const { selector, podLabels } = workload.declaration;
  return (
    object.kind !== 'Service' &&
    wanted.length > 0 &&
    matchesSelector(wanted, { ...selector, ...podLabels })
  );
}

/** One Application can deliver many components, and then says nothing of whose an object is. */
function closest(ties: Tie[]): Tie[] {
  const direct = ties.filter(tie => tie.linkedBy !== 'argo-application');
  const isShared = new Set(ties.map(tie => tie.entityRef)).size > 1;
  const telling = direct.length > 0 || isShared ? direct : ties;
  const near = telling.filter(
    tie => tie.workload.namespace === tie.instance.namespace,
  );
  return near.length > 0 ? near : telling;
}

/** Finds the workloads that a Service or a custom resource goes with. */
export class Holders {
  /** By cluster, and then by the key of an instance. */
  readonly #ties = new Map<string, Map<string, Tie[]>>();

  constructor(
    private readonly workloads: WorkloadIndex,
    private readonly operators: OperatorIndexService,
    private readonly heldIn: (cluster: string, namespace: string) => Held[],
  ) {}

  /** To be called when instances may be tied to other workloads. */
  forgetTies(cluster: string): void {
    this.#ties.delete(cluster);
  }

  of(object: ObjectRef, uid: string | undefined): ObjectRef[] {
    const { cluster, namespace, kind } = object;
    const near = namespace ? this.heldIn(cluster, namespace) : [];
    if (kind === 'Service') {
      const service = this.#unclaimed(object);
      return near.flatMap(held =>
        service && isInFront(service, held) ? held.object : [],
      );
    }
    const ties = this.#tiesIn(cluster).get(objectKey(object)) ?? [];
    const tied = closest(ties.filter(it => !uid || it.instance.uid === uid));
    if (tied.length > 0) return tied.map(({ workload }) => workload);
    // A workload names its owners, also of kinds that are not watched.
    return near
      .map(held => held.object)
      .filter(
        it =>
          uid && this.workloads.workload(it)?.runtime?.owners?.includes(uid),
      );
  }

  /** The Services that go with a workload. */
  servicesOf(object: ObjectRef): Held[] {
    const workload = this.workloads.workload(object);
    if (!workload) return [];
    return this.heldIn(object.cluster, object.namespace).flatMap(held => {
      const service =
        held.object.kind === 'Service' && this.#unclaimed(held.object);
      return service && isInFront(service, { object, workload }) ? service : [];
    });
  }

  #unclaimed(object: ObjectRef): Held | undefined {
    const workload = this.workloads.workload(object);
    return workload && !this.workloads.components.claimBy(object)
      ? { object, workload }
      : undefined;
  }

  #tiesIn(cluster: string): Map<string, Tie[]> {
    const known = this.#ties.get(cluster);
    if (known) return known;
    const crds = this.operators.cluster(cluster);
    const found =
      this.operators.instances.size > 0
        ? this.heldIn(cluster, '').flatMap(held => this.#tiesOf(held.object))
        : [];
    const ties = Map.groupBy(found, ({ crd, instance }) =>
      objectKey({
        ...instance,
        cluster,
        kind: crds?.crds().get(crd)?.crd.kind ?? '',
      }),
    );
    this.#ties.set(cluster, ties);
    return ties;
  }

  #tiesOf(workload: ObjectRef): Tie[] {
    const { workloads, operators } = this;
    if (workload.kind === 'Service') return [];
    const { components, settings } = workloads;
    const claim = components.claimBy(workload);
    const entityRef = claim?.entityRef ?? '';
    // Results are filed without the catalog, so only stated owners count.
    const sides = new Sides(components, settings, () => false);
    const names = { sideOf: sides.of.bind(sides) };
    const isAdmitted = (tie: InstanceTie) => {
      const member = sides.of(workload, claim?.own);
      const holder = {
        owner: components.readingOf(workload)?.owner,
        members: [member],
        sharedWith: member.sharedWith ?? [],
      };
      return admitUse(
        useOf(tie),
        { entityRef, holder },
        names,
        settings.claims,
      );
    };
    return operators.instances
      .tiesOf(entityRef, operators.workloads([workload]))
      .filter(tie => tie.cluster === workload.cluster && isAdmitted(tie))
      .map(tie => ({ ...tie, workload, entityRef }));
  }
}
