import type {
  AuthService,
  BackstageCredentials,
} from '@backstage/backend-plugin-api';
import { CATALOG_FILTER_EXISTS } from '@backstage/catalog-client';
import { stringifyEntityRef } from '@backstage/catalog-model';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ANNOTATION_USES_CRDS,
  isCurrent,
  type AffectedComponent,
  type OperatorUpgrade,
  type UpgradesResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  MirrorService,
  OperatorCluster,
  OperatorFleetService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  compareText,
  installedPackages,
  ownerOf,
  releaseVersions,
  sortedSet,
  upgradeConcerns,
  type AttributedCrd,
} from '@capstan-gitops/core';
import type { Access } from '../http/Access';
import { Recent } from '../roster/Recent';
import { REF_FIELDS } from '../roster/Roster';
import type { Fleet } from '../workloads/Fleet';
import type { LiveEntity } from '../workloads/LiveEntities';
import {
  crdStaleness,
  identityAmong,
  offersIn,
  type Directory,
} from './Directory';
import { usageGaps } from './gaps';
import type { Readers } from './Readers';
import { ownInstances } from './ties';

/** A component with none of these has no workload and no instance. */
const LINKING_ANNOTATIONS = [
  ANNOTATION_USES_CRDS,
  'backstage.io/kubernetes-id',
  'backstage.io/kubernetes-label-selector',
];

export interface UpgradesParts {
  access: Access;
  auth: AuthService;
  catalog: CatalogService;
  config: CapstanConfig;
  directory: Directory;
  fleet: Fleet;
  mirror: MirrorService;
  operators: OperatorFleetService;
  readers: Readers;
}

interface User {
  entityRef: string;
  owner?: string;
  /** Without a cluster, only the catalog remembers the use. */
  uses: { crd: string; cluster?: string }[];
}

interface Presence {
  cluster: OperatorCluster;
  offers: AttributedCrd[];
}

function affectedBy(presences: Presence[], users: User[]): AffectedComponent[] {
  const offered = presences.flatMap(({ cluster, offers }) =>
    offers.flatMap(({ crd }) => [crd.name, `${crd.name} ${cluster.name}`]),
  );
  const keys = new Set(offered);
  return users.flatMap(({ entityRef, owner, uses: all }) => {
    const uses = all.filter(({ crd, cluster }) =>
      keys.has(cluster ? `${crd} ${cluster}` : crd),
    );
    if (uses.length === 0) return [];
    const crds = sortedSet(uses.map(use => use.crd));
    const clusters = sortedSet(uses.flatMap(use => use.cluster ?? []));
    return [{ entityRef, owner, crds, clusters }];
  });
}

function knowsUsage({ cluster, offers }: Presence): boolean {
  return offers.every(({ crd }) => {
    const sources = cluster.instanceSources(crd.name);
    return sources.length > 0 && sources.every(isCurrent);
  });
}

/** Answers the upgrade view. */
export class Upgrades {
  readonly #candidates = new Recent<LiveEntity[]>();

  constructor(private readonly parts: UpgradesParts) {}

  async read(
    credentials: BackstageCredentials,
    only: string | undefined,
  ): Promise<UpgradesResponse> {
    const { config, directory, mirror, operators, readers } = this.parts;
    readers.noteOperators();
    const users = await this.#visibleUsers(credentials);
    const clusters = operators.clusters();
    const byOperator = Map.groupBy(
      clusters.flatMap(cluster =>
        Array.from(offersIn(cluster).values(), offers => ({ cluster, offers })),
      ),
      ({ offers }) => offers[0].operator.id,
    );
    const items = [...byOperator]
      .filter(([id]) => (only ?? id) === id)
      .map(([, presences]) => this.#describe(presences, users))
      .sort(
        (a, b) =>
          Math.sign(b.concerns.length) - Math.sign(a.concerns.length) ||
          compareText(a.title.toLowerCase(), b.title.toLowerCase()),
      );
    return {
      clusters: clusters.map(({ name }) => ({
        name,
        environment: config.workloads.clusterEnvironments.get(name),
      })),
      items,
      sources: clusters.flatMap(it => it.sources('crds')),
      gaps: clusters.flatMap(it => usageGaps(it, config)),
      errors: [...mirror.supplierErrors(), ...directory.choice().notices],
    };
  }

  #describe(presences: Presence[], users: User[]): OperatorUpgrade {
    const subjects = presences.map(({ cluster, offers }) => {
      const stale = crdStaleness(cluster);
      return {
        cluster: cluster.name,
        packages: installedPackages(offers, cluster.evidence()),
        crds: offers.map(it => it.crd),
        isCurrent: !stale,
        stale,
      };
    });
    const offers = presences.flatMap(it => it.offers);
    const components = affectedBy(presences, users);
    return {
      ...this.parts.directory.nameOf(identityAmong(offers)),
      installs: subjects.map(({ cluster, packages, stale }) => ({
        cluster,
        method: packages[0].method,
        versions: releaseVersions(packages),
        stale,
      })),
      crds: new Set(offers.map(it => it.crd.name)).size,
      concerns: upgradeConcerns(subjects),
      components,
      teams: sortedSet(components.flatMap(it => it.owner ?? [])),
      usageKnown: presences.every(
        it =>
          knowsUsage(it) &&
          this.parts.operators.linkSources(it.cluster.name).every(isCurrent),
      ),
    };
  }

  async #visibleUsers(credentials: BackstageCredentials): Promise<User[]> {
    const candidates = await this.#candidates.get(() => this.#findCandidates());
    const users = candidates
      .map(candidate => this.#usesOf(candidate))
      .filter(user => user.uses.length > 0)
      .sort((a, b) => compareText(a.entityRef, b.entityRef));
    if (users.length === 0) return [];
    const { items } = await this.parts.catalog.getEntitiesByRefs(
      { entityRefs: users.map(it => it.entityRef), fields: REF_FIELDS },
      await this.parts.access.forCatalog(credentials),
    );
    return users.filter((_, index) => items[index]);
  }

  async #findCandidates(): Promise<LiveEntity[]> {
    const { auth, catalog, fleet, operators } = this.parts;
    const keys = LINKING_ANNOTATIONS.slice(
      0,
      operators.instances.size > 0 ? undefined : 1,
    );
    const { items } = await catalog.getEntities(
      {
        filter: keys.map(key => ({
          kind: 'component',
          [`metadata.annotations.${key}`]: CATALOG_FILTER_EXISTS,
        })),
        fields: [...REF_FIELDS, 'metadata.annotations', 'spec.owner'],
      },
      { credentials: await auth.getOwnServiceCredentials() },
    );
    const place = fleet.placer();
    return items.map(entity => ({ entity, placements: place(entity) }));
  }

  #usesOf({ entity, placements }: LiveEntity): User {
    const { config, operators } = this.parts;
    const rules = config.workloads.claims;
    const { ties } = ownInstances(operators, rules, entity, placements);
    const recorded = entity.metadata.annotations?.[ANNOTATION_USES_CRDS];
    const unseen = (recorded?.split(',') ?? []).filter(
      crd => !ties.some(tie => tie.crd === crd),
    );
    return {
      entityRef: stringifyEntityRef(entity),
      owner: ownerOf(entity),
      uses: [
        ...ties.map(({ crd, cluster }) => ({ crd, cluster })),
        ...unseen.map(crd => ({ crd })),
      ],
    };
  }
}
