import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import {
  ANNOTATION_PLACEMENTS,
  ANNOTATION_USES_CRDS,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  admitUse,
  firstOfEach,
  kindId,
  ownerOf,
  useOf,
  type CountedInstance,
  type CrdUser,
  type InstanceUsage,
  type LinkedInstance,
} from '@capstan-gitops/core';
import { CatalogCache } from '../../ownership/CatalogCache';
import { IdleCache } from '../../ownership/IdleCache';
import { hasAnnotation, readCatalog } from '../../ownership/readCatalog';
import type { Tenancy } from '../../ownership/TenantLookup';
import type { SharedServices } from '../../services/SharedServices';
import type { LiveEntity } from '../../workloads/LiveEntities';
import { holdersOf } from './ComposedUsage';
import type { DefinitionServices } from './services';
import { usageFor } from './usageFor';

/** A component with none of these has no workload and no instance. */
const LINKING_ANNOTATIONS = [
  ANNOTATION_USES_CRDS,
  ANNOTATION_PLACEMENTS,
  'backstage.io/kubernetes-id',
  'backstage.io/kubernetes-label-selector',
];

const keyOf = (cluster: string, { uid }: { uid: string }) =>
  `${cluster} ${uid}`;

/** An entity's own instances, each once, and the keys under which they change. */
export function ownInstances(
  { config, operators }: SharedServices,
  { entity, placements }: LiveEntity,
  tenancy: Tenancy,
): { links: LinkedInstance[]; keys: string[] } {
  const entityRef = stringifyEntityRef(entity);
  const rules = config.workloads.claims;
  const holder = tenancy.owningTeamOf(entity, placements);
  const workloads = placements
    .filter(it => !it.guest)
    .flatMap(({ object, claim }) =>
      operators
        .workloads([object])
        .map(it => ({ ...it, requested: claim?.requested })),
    );
  const permitted = operators.instances
    .linkedTo(entityRef, workloads)
    .filter(link =>
      admitUse(useOf(link), { entityRef, holder }, tenancy, rules),
    );
  return {
    // The most direct link comes first.
    links: firstOfEach(permitted, link => link.instance),
    keys: operators.instances.keysOf(entityRef, workloads),
  };
}

/** Counts every instance that the mirror holds, and finds the component of each. */
export class Usage {
  readonly #candidates = new IdleCache<CatalogCache<LiveEntity[]>>();

  constructor(private readonly services: DefinitionServices) {}

  async count(credentials: BackstageCredentials): Promise<InstanceUsage> {
    const instances = this.#instances();
    const candidates = await this.#candidates
      .get(() => new CatalogCache())
      .get(() => this.#findCandidates(instances.size > 0));
    const composed = await this.services.composed.instances();
    for (const it of composed) instances.set(keyOf(it.cluster, it), it);
    const tenancy = await this.services.tenantLookup.read();
    const users = candidates
      .map(candidate => this.#userOf(candidate, instances, tenancy))
      .filter(user => user.instances.length + user.recordedCrds.length > 0);
    return usageFor(
      this.services,
      credentials,
      [...instances.values()],
      [...users, ...holdersOf(composed)],
    );
  }

  /** A workload such as a Rollout is an instance too, even where its group is not watched. */
  #instances(): Map<string, CountedInstance> {
    const { workloads, operators } = this.services;
    const all = new Map<string, CountedInstance>();
    for (const kind of workloads.graph.workloadKinds()) {
      if (!kind.spec.optional) continue;
      const crd = kindId(kind.spec);
      for (const { cluster, object } of kind.entries()) {
        const { namespace, status } = object;
        const notReady = status.health === 'degraded';
        all.set(keyOf(cluster, object), { crd, cluster, namespace, notReady });
      }
    }
    for (const { crd, cluster, instance } of operators.instances.all()) {
      const { namespace, notReady = false } = instance;
      all.set(keyOf(cluster, instance), { crd, cluster, namespace, notReady });
    }
    return all;
  }

  async #findCandidates(hasInstances: boolean): Promise<LiveEntity[]> {
    const keys = LINKING_ANNOTATIONS.slice(0, hasInstances ? undefined : 1);
    const items = await readCatalog(
      this.services,
      keys.map(key => ({ kind: 'component', ...hasAnnotation(key) })),
      ['metadata.annotations', 'spec.owner'],
    );
    const place = this.services.workloads.placer();
    return items.map(entity => ({ entity, placements: place(entity) }));
  }

  #userOf(
    live: LiveEntity,
    instances: Map<string, CountedInstance>,
    tenancy: Tenancy,
  ): CrdUser {
    const { entity, placements } = live;

    const { links } = ownInstances(this.services, live, tenancy);
    const keys = new Set([
      ...links.map(link => keyOf(link.cluster, link.instance)),
      ...placements.flatMap(({ object, workload, guest }) =>
        workload && !guest ? keyOf(object.cluster, workload) : [],
      ),
    ]);
    return {
      entityRef: stringifyEntityRef(entity),
      owner: ownerOf(entity),
      instances: [...keys].flatMap(key => instances.get(key) ?? []),
      recordedCrds:
        entity.metadata.annotations?.[ANNOTATION_USES_CRDS]?.split(',') ?? [],
    };
  }
}
