import {
  isKind,
  type Diagnosis,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  GraphService,
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  endpointSliceKind,
  maySelectByRole,
  namespaceKey,
  noEndpoints,
  selects,
  selectsSomePods,
  SetMap,
  sortedSet,
  type EndpointSlice,
  type IndexedWorkload,
} from '@capstan-gitops/core';
import type { Failing } from '../../workloads/Failures';
import { withPrimary } from '../../workloads/primaries';
import { servicesSelecting } from '../../workloads/selection';
import { gapIn } from './gaps';

export interface EndpointsOptions {
  graph: GraphService;
  mirror: MirrorService;
  failingOf(workload: ObjectRef): Failing;
  /** A Service has lost its last ready endpoint, or may have got one back. */
  onChange(service: ObjectRef): void;
}

const serviceIn = (
  { cluster, namespace }: Pick<ObjectRef, 'cluster' | 'namespace'>,
  name: string,
): ObjectRef => ({ cluster, namespace, kind: 'Service', name });

/** Finds the Services that have no ready endpoint although they should. */
export class Endpoints {
  readonly #slices: MirroredKind<EndpointSlice>;
  /** By namespace: the slices that take no traffic, as `service/slice`. */
  readonly #lacking = new SetMap<string>();

  constructor(private readonly options: EndpointsOptions) {
    this.#slices = options.mirror.watch(endpointSliceKind);
    this.#slices.subscribe(({ cluster, before, after }) => {
      const { namespace, service: name } = (after ?? before)!;
      const service = serviceIn({ cluster, namespace }, name);
      const key = namespaceKey(service);
      const hadAny = this.#lacking.has(key);
      if (before) this.#lacking.delete(key, `${before.service}/${before.name}`);
      if (after?.lack) this.#lacking.add(key, `${name}/${after.name}`);
      if (hadAny || after?.lack) options.onChange(service);
    });
  }

  of(object: ObjectRef): Failing {
    const { graph } = this.options;
    const isService = isKind(object, 'Service');
    const source = this.#slices.sourceOf(object.cluster, object.namespace);
    const parts = withPrimary(graph, object).flatMap(
      it => graph.components.readingOf(it) ?? [],
    );
    const names = [...this.#lacking.values(namespaceKey(object))].map(
      it => it.split('/')[0],
    );
    const diagnoses = sortedSet(names).flatMap(name => {
      const ref = serviceIn(object, name);
      const service = graph.components.readingOf(ref);
      if (!service) return [];
      const shouldServe = isService
        ? name === object.name && this.#shouldServe(service)
        : parts.some(
            it =>
              selects(service, it) &&
              this.#isDue(it.object, selectsSomePods(service)),
          );
      return shouldServe ? this.#diagnose(ref) : [];
    });
    const gaps = gapIn('endpoints', source);
    const matters =
      gaps.length > 0 &&
      (isService ||
        parts.some(it => servicesSelecting(graph, it.object).length > 0));
    return { diagnoses, gaps: matters ? gaps : [] };
  }

  #shouldServe(service: IndexedWorkload): boolean {
    const { cluster, namespace } = service.object;
    const all = [...this.options.graph.workloads(cluster, namespace)];
    const selected = all.filter(it => selects(service, it));
    const behind = selected.length
      ? selected
      : all.filter(it => maySelectByRole(service, it));
    const isPartial = selected.length === 0 || selectsSomePods(service);
    return (
      behind.length === 0 ||
      behind.some(it => this.#isDue(it.object, isPartial))
    );
  }

  /** Whether a workload ought to be serving: it is neither scaled to zero, nor only starting. */
  #isDue(object: ObjectRef, isPartial: boolean): boolean {
    const { graph, failingOf } = this.options;
    const { replicas, health } = graph.workload(object)?.status ?? {};
    if (!replicas?.desired) return false;
    // Each release starts a target from zero, which its status does not tell from an outage.
    const isDegraded = health === 'degraded' && !graph.primaryOf(object);
    if (isDegraded || failingOf(object).diagnoses.length > 0) return true;
    // A Service for one revision or one pod is empty while there is none.
    return replicas.ready > 0 && !isPartial;
  }

  #diagnose({ cluster, namespace, name }: ObjectRef): Diagnosis[] {
    const lacks = [...this.#slices.entries(cluster, namespace)]
      .filter(({ object }) => object.service === name)
      .map(({ object }) => object.lack);
    const lack = lacks.find(it => it?.type !== 'no-pod') ?? lacks[0];
    return lack && lacks.every(Boolean) ? [noEndpoints(name, lack)] : [];
  }
}
