import type {
  ClusterCrd,
  OperatorName,
  Staleness,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  OperatorCluster,
  OperatorIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  acrossClusters,
  chooseEntities,
  newestFirst,
  preferredVersion,
  type AttributedCrd,
  type CatalogChoice,
  type OperatorIdentity,
} from '@capstan-gitops/core';
import { stalenessOf } from './gaps';
import type { Names, CatalogNames } from './CatalogNames';

/** Names CRDs and operators as the API does, with the entities that they become. */
export class OperatorNames {
  #chosen?: { from: unknown[]; choice: CatalogChoice };
  #recorded: Names = { apis: new Map(), operators: new Map() };

  constructor(
    private readonly operators: OperatorIndexService,
    private readonly config: CapstanConfig,
    private readonly catalogNames: CatalogNames,
  ) {}

  /** To be called before each answer. */
  async refresh(): Promise<void> {
    this.#recorded = await this.catalogNames.read();
  }

  /** The operator's entity in the catalog. Permissions use this, and never the name that it is expected to get. */
  recordedRefOf(id: string): string | undefined {
    return this.#recorded.operators.get(id);
  }

  choice(): CatalogChoice {
    const clusters = this.operators.clusters();
    const from = clusters.map(cluster => cluster.crds());
    const previous = this.#chosen;
    const isSame =
      previous?.from.length === from.length &&
      from.every((crds, index) => crds === previous.from[index]);
    if (isSame) return previous.choice;
    const crds = clusters.flatMap(cluster => cluster.knownCrds());
    const choice = chooseEntities(acrossClusters(crds), this.config.operators);
    this.#chosen = { from, choice };
    return choice;
  }

  nameOf(
    { id, title }: OperatorIdentity,
    choice = this.choice(),
  ): OperatorName {
    return {
      id,
      title,
      entityRef: this.recordedRefOf(id) ?? choice.operators.get(id),
    };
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
      entityRef: this.#recorded.apis.get(crd.name) ?? choice.apis.get(crd.name),
      stale,
    }));
  }
}

export function crdStaleness(cluster: OperatorCluster): Staleness | undefined {
  return stalenessOf(cluster.sources('crds'));
}
