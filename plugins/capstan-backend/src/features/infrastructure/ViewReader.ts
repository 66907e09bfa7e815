import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { catalogEntityReadPermission } from '@backstage/plugin-catalog-common/alpha';
import {
  AuthorizeResult,
  type ResourcePermission,
} from '@backstage/plugin-permission-common';
import {
  gravityOf,
  capstanEntityReadPermission,
  type Gap,
  type InfrastructureTree,
  type WithheldInfrastructure,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  byKeys,
  earliest,
  firstOfEach,
  getOrCreate,
  objectKey,
} from '@capstan-gitops/core';
import type { Tenancy } from '../../ownership/TenantLookup';
import type { SharedServices } from '../../services/SharedServices';
import {
  dependenciesSeen,
  MAX_DEPENDENCIES,
  readDependencies,
  type Dependencies,
} from './dependencies';
import { dependenciesGap, gapsIn } from './gaps';
import type { InfrastructureSignals, ViewTopic } from './InfrastructureSignals';
import { linkedInstances, type LinkedInstance } from './linkedInstances';
import { rememberedTree } from './remembered';
import type { Examined, Trees } from './Trees';

/** What one caller may see of an entity's infrastructure. */
export interface View {
  trees: InfrastructureTree[];
  withheld: WithheldInfrastructure[];
  gaps: Gap[];
}

interface Caller {
  /** Absent for a service. */
  ownershipRefs?: string[];
  /** The dependencies that they can find, and whether they may read each one's live data. */
  dependencies: { entity: Entity; isPermitted: boolean }[];
}

interface Candidate extends LinkedInstance {
  dependency?: string;
  isPermitted: boolean;
  refusal?: string;
}

/** Puts together the trees of an entity and of its dependencies, for one caller. */
export class ViewReader {
  constructor(
    private readonly services: SharedServices,
    private readonly trees: Trees,
    private readonly signals: InfrastructureSignals,
  ) {}

  /**
   * The view is valid until the next `await`, so `use` gets it at once.
   *
   * @param entity - One whose live data the caller is known to be allowed to read.
   * @param topic - Under which later changes are signalled.
   */
  async read<T>(
    credentials: BackstageCredentials,
    entity: Entity,
    topic: ViewTopic,
    use: (view: View) => T,
  ): Promise<Awaited<T>> {
    const dependencies = await readDependencies(this.services, entity);
    const [caller, tenancy] = await Promise.all([
      this.#callerOf(credentials, entity, dependencies),
      this.services.tenantLookup.read(),
    ]);
    const look = () => {
      this.signals.follow(topic, entity, dependencies.entities);
      return this.#look(entity, caller, tenancy);
    };
    let { view, examined } = look();
    if (examined.some(it => it.isPending)) {
      await this.trees.hurry(examined);
      ({ view, examined } = look());
    }
    if (dependencies.isCut) view.gaps.push(dependenciesGap(MAX_DEPENDENCIES));
    return await use(view);
  }

  async #callerOf(
    credentials: BackstageCredentials,
    entity: Entity,
    dependencies: Dependencies,
  ): Promise<Caller> {
    const { access, permissions } = this.services;
    const refs = [...dependencies.entities].flatMap(([ref, found]) =>
      found ? ref : [],
    );
    async function allowedWith(permission: ResourcePermission) {
      if (refs.length === 0) return refs;
      const decisions = await permissions.authorize(
        refs.map(resourceRef => ({ permission, resourceRef })),
        { credentials },
      );
      return refs.filter(
        (_, at) => decisions[at].result === AuthorizeResult.ALLOW,
      );
    }
    const [ownershipRefs, listed, permitted] = await Promise.all([
      access.ownershipOf(credentials),
      access.isService(credentials)
        ? refs
        : allowedWith(catalogEntityReadPermission),
      allowedWith(capstanEntityReadPermission),
    ]);
    const seen = dependenciesSeen(entity, dependencies, ref =>
      listed.includes(ref),
    );
    return {
      ownershipRefs,
      dependencies: seen.map(it => ({
        entity: it,
        isPermitted: permitted.includes(stringifyEntityRef(it)),
      })),
    };
  }

  #candidates(own: Entity, caller: Caller, tenancy: Tenancy): Candidate[] {
    const { instanceRights } = this.services;
    const all = [{ entity: own, isPermitted: true }, ...caller.dependencies];
    const candidates = all.flatMap(({ entity, isPermitted }) => {
      const ref = stringifyEntityRef(entity);
      // Without the permission, the caller learns only what the catalog tells.
      const placements = isPermitted ? undefined : [];
      return linkedInstances(this.services, tenancy, entity, placements).map(
        it => ({
          ...it,
          dependency: entity === own ? undefined : ref,
          isPermitted,
          refusal: isPermitted
            ? instanceRights.refusal(it.teams, caller.ownershipRefs)
            : `You lack the permission ${capstanEntityReadPermission.name} on ${ref}.`,
        }),
      );
    });
    // An instance can be linked in several ways, and the best counts.
    const best = byKeys<Candidate>(it => [
      Boolean(it.refusal),
      !it.isPermitted,
      !it.isObserved,
    ]);
    return firstOfEach(candidates.sort(best), it => objectKey(it.object));
  }

  #look(entity: Entity, caller: Caller, tenancy: Tenancy) {
    const trees: InfrastructureTree[] = [];
    const withheld = new Map<string, WithheldInfrastructure>();
    const gaps = gapsIn(this.services, this.services.infrastructure.sources());
    const examined: Examined[] = [];
    for (const candidate of this.#candidates(entity, caller, tenancy)) {
      const { object, environment, dependency, refusal } = candidate;
      const live =
        candidate.isObserved && candidate.isPermitted
          ? this.trees.examine(object, { withWarnings: !refusal })
          : undefined;
      if (live) examined.push(live);
      if (!refusal) {
        const shown = live ?? rememberedTree(this.services, object);
        trees.push({ ...shown.tree, environment, dependency });
        gaps.push(...shown.gaps);
        continue;
      }
      const { owner } = candidate.teams;
      const entry = { dependency, environment, owner, reason: refusal };
      const told = getOrCreate(withheld, JSON.stringify(entry), () => entry);
      if (live?.tree.health === 'degraded')
        Object.assign(told, {
          isFailing: true,
          since: earliest(told.since, live.tree.causes[0]?.since),
        });
    }
    const view: View = {
      trees: trees.sort(
        byKeys(it => [gravityOf(it), it.dependency ?? '', objectKey(it)]),
      ),
      withheld: [...withheld.values()].sort(
        byKeys(it => [!it.isFailing, it.dependency ?? '']),
      ),
      gaps: firstOfEach(gaps, it => `${it.cluster} ${it.reason}`),
    };
    return { view, examined };
  }
}
