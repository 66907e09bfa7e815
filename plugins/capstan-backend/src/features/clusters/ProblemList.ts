import type { AuthService } from '@backstage/backend-plugin-api';
import { CATALOG_FILTER_EXISTS } from '@backstage/catalog-client';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { toError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ANNOTATION_PLACEMENTS,
  ANNOTATION_PROBLEMS,
  type Problem,
  type ProblemType,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  admitClaims,
  compareText,
  distinctProblems,
  FOUND_BY_WRITER,
  objectKey,
  recordedPlacements,
  recordedProblems,
  strayJobKind,
  strayJobProblem,
  type KubeObject,
} from '@capstan-gitops/core';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';

const CATALOG_CACHE_MS = 2_000;

/** Read from the catalog. That includes conflicts, as only the leader knows which workloads share an entity. */
const RECORDED: ProblemType[] = [...FOUND_BY_WRITER, 'conflict'];

interface Findings {
  problems: Problem[];
  errors: string[];
}

export interface Listing extends Findings {
  /** The problems whose `entityRef` is only the name that a workload asks for, which may be another team's. */
  unconfirmed: Set<Problem>;
}

interface Recorded extends Findings {
  /** The entities with problems, by the keys of their own workloads. */
  entityRefs: Map<string, string>;
}

/** Lists the problems of all clusters. */
export class ProblemList {
  readonly #jobs?: MirroredKind<KubeObject>;
  #live?: Problem[];
  #doubtedSelectors?: string[];
  #recorded?: { until: number; findings: Promise<Recorded> };

  constructor(
    private readonly workloads: WorkloadIndex,
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
    mirror: MirrorService,
  ) {
    const spec = workloads.settings.enabled && strayJobKind(workloads.settings);
    if (spec) this.#jobs = mirror.watch(spec);
    workloads.onChange(({ declarations }) => {
      if (declarations) this.#live = this.#doubtedSelectors = undefined;
    });
  }

  async list(): Promise<Listing> {
    if (!this.#recorded || this.#recorded.until < performance.now()) {
      this.#recorded = {
        until: performance.now() + CATALOG_CACHE_MS,
        findings: this.#readCatalog(),
      };
    }
    const {
      problems: recorded,
      errors,
      entityRefs,
    } = await this.#recorded.findings;
    this.#live ??= this.#readIndex();
    const jobs = Array.from(
      this.#jobs?.entries() ?? [],
      ({ cluster, object }) =>
        strayJobProblem(cluster, object, this.workloads.settings),
    );
    const unconfirmed = new Set<Problem>();
    const live = this.#live.map(it => {
      if (!it.entityRef || it.type === 'claim-refused') return it;
      const entityRef = entityRefs.get(objectKey(it.object));
      if (!entityRef) unconfirmed.add(it);
      return entityRef ? { ...it, entityRef } : it;
    });
    const problems = distinctProblems([...live, ...jobs, ...recorded]).sort(
      (a, b) =>
        compareText(objectKey(a.object), objectKey(b.object)) ||
        compareText(a.message, b.message),
    );
    return { problems, errors, unconfirmed };
  }

  #readIndex(): Problem[] {
    const { components, settings } = this.workloads;
    const refusals = components
      .entityRefs()
      .flatMap(ref => admitClaims(components.claimsOn(ref), settings).problems);
    return [...components.annotationProblems(), ...refusals];
  }

  async #readCatalog(): Promise<Recorded> {
    try {
      const credentials = await this.auth.getOwnServiceCredentials();
      const { items } = await this.catalog.getEntities(
        {
          filter: {
            [`metadata.annotations.${ANNOTATION_PROBLEMS}`]:
              CATALOG_FILTER_EXISTS,
          },
          fields: [
            'kind',
            'metadata.namespace',
            'metadata.name',
            `metadata.annotations.${ANNOTATION_PLACEMENTS}`,
            'status',
          ],
        },
        { credentials },
      );
      const problems: Problem[] = items.flatMap(entity =>
        recordedProblems(entity)
          .filter(({ type }) => RECORDED.includes(type))
          .map(problem => ({
            ...problem,
            entityRef: stringifyEntityRef(entity),
          })),
      );
      // Only the entity knows whether someone set a selector by hand.
      this.#doubtedSelectors ??= this.workloads.selectors.doubtedRefs();
      const doubted = await this.catalog.getEntitiesByRefs(
        {
          entityRefs: this.#doubtedSelectors,
          fields: ['kind', 'metadata', 'spec.owner'],
        },
        { credentials },
      );
      for (const entity of doubted.items)
        if (entity)
          problems.push(...this.workloads.selectors.problemsOf(entity));
      const entityRefs = new Map(
        items.flatMap(entity =>
          recordedPlacements(entity)
            .filter(it => !it.guest)
            .map(it => [objectKey(it), stringifyEntityRef(entity)] as const),
        ),
      );
      return { problems, errors: [], entityRefs };
    } catch (error) {
      const cause = toError(error).message;
      return {
        problems: [],
        entityRefs: new Map(),
        errors: [
          `Unknown owners, pod selectors and catalog-info files are not listed, because the catalog could not be read: ${cause}`,
        ],
      };
    }
  }
}
