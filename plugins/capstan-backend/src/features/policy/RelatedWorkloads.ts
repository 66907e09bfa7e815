import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  GraphService,
  OperatorIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  admitUse,
  firstOfEach,
  objectKey,
  TeamFinder,
  useOf,
  type IndexedWorkload,
  type LinkedInstance,
  type Subject,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { shownAs, withPrimary } from '../../workloads/primaries';
import {
  servicesSelecting,
  workloadsSelectedBy,
} from '../../workloads/selection';

type Link = LinkedInstance & { workload: ObjectRef; entityRef: string };

const BY_DELIVERY = ['argo-application', 'delivery'];

/** An object that delivers several components does not say which one a resource belongs to. */
function closest(links: Link[]): Link[] {
  const direct = links.filter(it => !BY_DELIVERY.includes(it.linkedBy));
  const isShared = new Set(links.map(it => it.entityRef)).size > 1;
  const usable = direct.length > 0 || isShared ? direct : links;
  const near = usable.filter(
    it => it.workload.namespace === it.instance.namespace,
  );
  return near.length > 0 ? near : usable;
}

/** Finds the workloads that share the results of a Service or a custom resource. */
export class RelatedWorkloads {
  /** By cluster, and then by the key of a custom resource. */
  readonly #clusters = new Map<string, Map<string, Link[]>>();

  constructor(
    private readonly graph: GraphService,
    private readonly operators: OperatorIndexService,
    private readonly settings: WorkloadSettings,
  ) {}

  /** To be called when a cluster's custom resources may be linked to other workloads. */
  invalidate(cluster: string): void {
    this.#clusters.delete(cluster);
  }

  behind(object: ObjectRef): ObjectRef[] {
    return this.#isUnclaimedService(object)
      ? this.#shown(workloadsSelectedBy(this.graph, object))
      : [];
  }

  /** The Services whose results a workload shares. */
  servicesOf(object: ObjectRef): ObjectRef[] {
    return withPrimary(this.graph, object)
      .flatMap(it => servicesSelecting(this.graph, it))
      .filter(it => this.#isUnclaimedService(it));
  }

  ofResource(
    object: ObjectRef,
    { uid, group }: Pick<Subject, 'uid' | 'group'>,
  ): ObjectRef[] {
    const { cluster, namespace } = object;
    const known = this.#clusters.get(cluster) ?? this.#linksIn(cluster);
    this.#clusters.set(cluster, known);
    const links = (known.get(objectKey(object)) ?? []).filter(
      ({ crd, instance }) =>
        (!uid || instance.uid === uid) &&
        (!group || crd.slice(crd.indexOf('.') + 1) === group),
    );
    const linked = closest(links).map(({ workload }) => workload);
    if (linked.length > 0 || !uid || !namespace) return this.#shown(linked);
    return this.#shown(this.graph.workloadsOwnedBy(object, uid));
  }

  #shown(workloads: ObjectRef[]): ObjectRef[] {
    return firstOfEach(
      workloads.map(it => shownAs(this.graph, it)),
      objectKey,
    );
  }

  /** A Service with a claim is a placement, and shows its own results. */
  #isUnclaimedService(object: ObjectRef): boolean {
    return isKind(object, 'Service') && !this.graph.components.claimBy(object);
  }

  #linksIn(cluster: string): Map<string, Link[]> {
    const { graph, operators } = this;
    if (operators.instances.size === 0) return new Map();
    const crds = operators.cluster(cluster)?.crds();
    const links = [...graph.workloads(cluster)].flatMap(it =>
      isKind(it.object, 'Service') ? [] : this.#linksOf(it),
    );
    return Map.groupBy(links, ({ crd, instance: { namespace, name } }) => {
      const kind = crds?.get(crd)?.crd.kind ?? '';
      return objectKey({ cluster, namespace, kind, name });
    });
  }

  #linksOf({ object: workload, owner }: IndexedWorkload): Link[] {
    const { graph, operators, settings } = this;
    const claim = graph.components.claimBy(workload);
    const entityRef = claim?.entityRef ?? '';
    const isAdmitted = (link: LinkedInstance) => {
      // Results are indexed without the catalog, so only stated owners count.
      const teams = new TeamFinder(graph.components, settings, () => false);
      const member = teams.of(workload, claim?.own);
      const sharedWith = member.sharedWith ?? [];
      return admitUse(
        useOf(link),
        { entityRef, holder: { owner, members: [member], sharedWith } },
        { teamOf: teams.of.bind(teams) },
        settings.claims,
      );
    };
    return operators.instances
      .linkedTo(entityRef, operators.workloads([workload]))
      .filter(link => link.cluster === workload.cluster && isAdmitted(link))
      .map(link => ({ ...link, workload, entityRef }));
  }
}
