import { stringifyEntityRef } from '@backstage/catalog-model';
import {
  ANNOTATION_CRD,
  ANNOTATION_DEFINED_KINDS,
  ANNOTATION_OPERATOR,
  stalenessOf,
  type ClusterCrd,
  type Staleness,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorCluster } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  acrossClusters,
  chooseEntities,
  kindId,
  newestFirst,
  preferredVersion,
  qualifiedKind,
  sameItems,
  type AttributedCrd,
  type CatalogChoice,
  type OperatorIdentity,
} from '@capstan-gitops/core';
import { CatalogCache } from '../../ownership/CatalogCache';
import {
  annotationField,
  hasAnnotation,
  readCatalog,
} from '../../ownership/readCatalog';
import type { SharedServices } from '../../services/SharedServices';

interface Names extends Pick<CatalogChoice, 'apis' | 'operators'> {
  /** The APIs of definitions, by qualified kind. */
  defined: Map<string, string>;
}

/** Names CRDs and operators as the API does, with the entities that they become. */
export class OperatorNames {
  #chosen?: { from: unknown[]; choice: CatalogChoice };
  #recorded: Names = {
    apis: new Map(),
    operators: new Map(),
    defined: new Map(),
  };

  readonly #cache = new CatalogCache<Names>();

  constructor(private readonly services: SharedServices) {}

  /** Call it before each answer. It reads the entities' real names, since another team may have taken the usual ones. */
  async refresh(): Promise<void> {
    this.#recorded = await this.#cache.get(async () => {
      const [apis, operators, defined] = await Promise.all([
        this.#refsByAnnotation('api', ANNOTATION_CRD),
        this.#refsByAnnotation('component', ANNOTATION_OPERATOR),
        this.#refsByAnnotation('api', ANNOTATION_DEFINED_KINDS),
      ]);
      return { apis, operators, defined };
    });
  }

  async #refsByAnnotation(kind: string, key: string) {
    const filter = { kind, ...hasAnnotation(key) };
    const items = await readCatalog(this.services, filter, [
      annotationField(key),
    ]);
    return new Map(
      items.flatMap(it =>
        it.metadata
          .annotations![key].split(',')
          .map(value => [value, stringifyEntityRef(it)]),
      ),
    );
  }

  /** The operator's entity in the catalog. Permissions use this, and never the name that it is expected to get. */
  recordedRefOf(id: string): string | undefined {
    return this.#recorded.operators.get(id);
  }

  choice(): CatalogChoice {
    const { config, infrastructure, operators } = this.services;
    const clusters = operators.clusters();
    const defined = new Set(
      infrastructure.instanceKinds().map(it => kindId(it.defined)),
    );
    const from = [...clusters.map(cluster => cluster.crds()), ...defined];
    const previous = this.#chosen;
    if (previous && sameItems(previous.from, from)) return previous.choice;
    const crds = clusters.flatMap(cluster => cluster.knownCrds());
    const choice = chooseEntities(acrossClusters(crds), config.operators, {
      defined,
      // What is kept is in the catalog, under its recorded name.
      isKept: () => false,
    });
    this.#chosen = { from, choice };
    return choice;
  }

  nameOf({ id, title }: OperatorIdentity, choice = this.choice()) {
    const entityRef = this.recordedRefOf(id) ?? choice.operators.get(id);
    return { id, title, entityRef };
  }

  describe(
    cluster: OperatorCluster,
    offers: Iterable<AttributedCrd>,
  ): ClusterCrd[] {
    const choice = this.choice();
    const stale = crdStaleness(cluster);
    return Array.from(offers, ({ crd, operator, evidence }) => ({
      cluster: cluster.name,
      name: crd.name,
      kind: crd.kind,
      group: crd.group,
      scope: crd.scope,
      version: preferredVersion(crd.versions),
      versions: newestFirst(crd.versions),
      storedVersions: crd.storedVersions,
      operator: this.nameOf(operator, choice),
      evidence,
      fault: crd.fault,
      entityRef:
        this.#recorded.apis.get(crd.name) ??
        this.#recorded.defined.get(qualifiedKind(crd)) ??
        choice.apis.get(crd.name),
      stale,
    }));
  }
}

export function crdStaleness(cluster: OperatorCluster): Staleness | undefined {
  return stalenessOf(cluster.sources('crds'));
}
