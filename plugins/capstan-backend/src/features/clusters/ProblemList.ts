import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { toError } from '@backstage/errors';
import {
  ANNOTATION_INSTANCES,
  ANNOTATION_PLACEMENTS,
  ANNOTATION_PROBLEMS,
  type Problem,
  type ProblemType,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirroredKind } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  admitClaims,
  byKeys,
  distinctProblems,
  FOUND_BY_WRITER,
  namespaceRefOf,
  objectKey,
  recordedObjects,
  recordedProblems,
  strayJobKind,
  strayJobProblem,
  type KubeObject,
} from '@capstan-gitops/core';
import {
  annotationField,
  hasAnnotation,
  REF_FIELDS,
} from '../../ownership/readCatalog';
import type { Ownership } from '../../ownership/Visibility';
import type { SharedServices } from '../../services/SharedServices';
import { SharedRead } from '../../utils/SharedRead';

const CATALOG_CACHE_MS = 2_000;

/** Read from the catalog. That includes conflicts, as only the leader knows which workloads share an entity. */
const RECORDED: ProblemType[] = [...FOUND_BY_WRITER, 'conflict'];

/** Lists the problems of all clusters. */
export class ProblemList {
  readonly #jobs?: MirroredKind<KubeObject>;
  #live?: Problem[];
  #doubtedSelectors?: string[];
  readonly #recorded = new SharedRead(() => this.#readCatalog());

  constructor(private readonly services: SharedServices) {
    const { mirror, workloads } = services;
    const spec = workloads.settings.enabled && strayJobKind(workloads.settings);
    if (spec) this.#jobs = mirror.watch(spec);
    workloads.graph.onChange(({ declarations }) => {
      if (declarations) this.#live = this.#doubtedSelectors = undefined;
    });
  }

  async list() {
    const { settings } = this.services.workloads;
    const recorded = await this.#recorded.get(CATALOG_CACHE_MS);
    this.#live ??= this.#readIndex();
    const jobs = Array.from(
      this.#jobs?.entries() ?? [],
      ({ cluster, object }) => strayJobProblem(cluster, object, settings),
    );
    // The problems whose `entityRef` is only the name that a workload asks for, which may be another team's.
    const unconfirmed = new Set<Problem>();
    const live = this.#live.map(it => {
      if (!it.entityRef || it.type === 'claim-refused') return it;
      const entityRef = recorded.entityRefs.get(objectKey(it.object));
      if (!entityRef) unconfirmed.add(it);
      return entityRef ? { ...it, entityRef } : it;
    });
    const all = [...live, ...jobs, ...recorded.problems];
    const problems = distinctProblems(all).sort(
      byKeys(it => [objectKey(it.object), it.message]),
    );
    return { problems, errors: recorded.errors, unconfirmed };
  }

  #readIndex(): Problem[] {
    const { components, settings } = this.services.workloads;
    const refusals = components
      .entityRefs()
      .flatMap(
        ref => admitClaims(components.claimsAskingFor(ref), settings).problems,
      );
    return [...components.annotationProblems(), ...refusals];
  }

  async #readCatalog() {
    const { auth, catalog, workloads } = this.services;
    try {
      const credentials = await auth.getOwnServiceCredentials();
      const filter = hasAnnotation(ANNOTATION_PROBLEMS);
      const fields = [
        ...REF_FIELDS,
        annotationField(ANNOTATION_PLACEMENTS),
        annotationField(ANNOTATION_INSTANCES),
        'status',
      ];
      const { items } = await catalog.getEntities(
        { filter, fields },
        { credentials },
      );
      const problems: Problem[] = items.flatMap(entity =>
        recordedProblems(entity)
          .filter(({ type }) => RECORDED.includes(type))
          .map(it => ({ ...it, entityRef: stringifyEntityRef(entity) })),
      );
      // Only the entity knows whether someone set a selector by hand.
      this.#doubtedSelectors ??= workloads.selectors.refsWithSelectorProblems();
      const doubted = await catalog.getEntitiesByRefs(
        {
          entityRefs: this.#doubtedSelectors,
          fields: ['kind', 'metadata', 'spec.owner'],
        },
        { credentials },
      );
      for (const entity of doubted.items)
        if (entity) problems.push(...workloads.selectors.problemsOf(entity));
      // The entities with problems, by the keys of their own workloads and instances.
      const entityRefs = new Map(
        items.flatMap(entity =>
          recordedObjects(entity)
            .filter(it => !it.guest)
            .map(it => [objectKey(it), stringifyEntityRef(entity)] as const),
        ),
      );
      return { problems, errors: [], entityRefs };
    } catch (error) {
      const message = `Unknown owners, pod selectors and catalog-info files are not listed, because the catalog could not be read: ${toError(error).message}`;
      const entityRefs = new Map<string, string>();
      return { problems: [], errors: [message], entityRefs };
    }
  }
}

/** The problems of the caller's own teams, and those that an entity's tab would show them. */
export async function problemsFor(
  credentials: BackstageCredentials,
  problems: Problem[],
  unconfirmed: Set<Problem>,
  { graph: { components }, tenantLookup, visibility }: SharedServices,
): Promise<{ visible: Problem[]; restricted: boolean }> {
  // `ProblemList` already reports a catalog that cannot be read.
  const tenancy = await tenantLookup.read().catch(() => undefined);
  const ownerships = problems.map(({ object, entityRef }, at): Ownership => ({
    ...(unconfirmed.has(problems[at]) ? { isClaiming: true } : { entityRef }),
    owners: [
      components.readingOf(object)?.owner,
      components.inheritanceOf(object).traits.owner,
      tenancy?.teamOf({
        cluster: object.cluster,
        namespace: namespaceRefOf(object).name,
      }).tenant,
    ],
  }));
  const scope = await visibility.scopeOver(credentials, ownerships);
  return {
    visible: problems.filter((_, at) => scope.sees(ownerships[at])),
    restricted: !scope.seesAll,
  };
}
