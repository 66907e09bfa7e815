import type { Entity } from '@backstage/catalog-model';
import { OPERATOR_COMPONENT_TYPE } from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../../collections';
import { byKeys, compareText } from '../../kubernetes';
import { splitRef } from '../../workloads/names';
import type { NameAssignment } from '../../workloads/tenancy/owningTeam';
import type { AdmittedUse } from '../links/admitUse';
import type { ApiDefinition } from '../schema/openApi';
import { configuredOwnerOf, type OperatorSettings } from '../settings';
import { inertMarkdown } from '../text';
import { chooseEntities, type CatalogChoice, type KnownCrd } from './choose';
import type { OperatorFacts } from './facts';
import { nameEntities, type OperatorNaming } from './names';

/** Orders clusters by their environments. Those without a listed one come first. */
export function byEnvironment(settings: {
  environments: string[];
  clusterEnvironments: ReadonlyMap<string, string>;
}): (a: string, b: string) => number {
  const rank = (cluster: string) =>
    settings.environments.indexOf(
      settings.clusterEnvironments.get(cluster) ?? '',
    );
  return byKeys(cluster => [rank(cluster), cluster]);
}

/**
 * The entities that all clusters' CRDs amount to. Where clusters differ, the
 * last in order is used, which is usually production.
 */
export class OperatorEntities {
  readonly choice: CatalogChoice;
  readonly assignments: Map<string, NameAssignment>;
  readonly #owners = new Map<string, string | undefined>();
  readonly #byName: Map<string, KnownCrd[]>;
  readonly #apis = new Map<string, KnownCrd[]>();
  readonly #operators = new Map<string, KnownCrd[]>();

  constructor(
    crds: KnownCrd[],
    private readonly settings: OperatorSettings,
    clusterOrder: (a: string, b: string) => number,
    naming: OperatorNaming,
  ) {
    const sorted = crds.toSorted(
      (a, b) =>
        clusterOrder(b.cluster, a.cluster) || compareText(a.name, b.name),
    );
    const wanted = chooseEntities(sorted, settings);
    const named = nameEntities(wanted, sorted, settings, naming);
    this.choice = named.choice;
    this.assignments = named.assignments;
    for (const ref of this.assignments.keys())
      this.#owners.set(ref, naming.names.owningTeamOf(ref)?.owner);
    this.#byName = Map.groupBy(sorted, crd => crd.name);
    const offers = Map.groupBy(
      sorted.filter(crd => this.choice.apis.has(crd.name)),
      crd => crd.operator.id,
    );
    for (const [name, ref] of this.choice.apis)
      this.#apis.set(ref, this.#byName.get(name)!);
    for (const [id, ref] of this.choice.operators)
      this.#operators.set(ref, offers.get(id)!);
  }

  refs(): string[] {
    return [...this.#operators.keys(), ...this.#apis.keys()];
  }

  /** An API's CRD in each cluster, the preferred cluster's first. */
  copiesOf(entityRef: string): KnownCrd[] | undefined {
    return this.#apis.get(entityRef);
  }

  /** @param admitted - The entity's uses, and the owner that they were admitted for. */
  factsOf(
    entityRef: string,
    { uses, owner }: { uses: AdmittedUse[]; owner?: string },
  ): OperatorFacts | undefined {
    const crd = this.#apis.get(entityRef)?.[0].name;
    const offered = this.#operators.get(entityRef);
    if (!crd && !offered && uses.length === 0) return undefined;
    return {
      crd,
      operator: offered && {
        id: offered[0].operator.id,
        apis: this.#refsOf(offered),
      },
      settledFor: this.#owners.get(entityRef) ?? owner,
      teams: this.assignments
        .get(entityRef)
        ?.members.flatMap(it => it.tenant ?? []),
      uses: uses.map(use => {
        const copies = this.#byName.get(use.crd);
        const id = copies?.find(it => it.cluster === use.cluster)?.operator.id;
        return {
          ...use,
          api: this.choice.apis.get(use.crd),
          operator: id && this.choice.operators.get(id),
        };
      }),
    };
  }

  operator(entityRef: string): Entity | undefined {
    const offered = this.#operators.get(entityRef);
    if (!offered) return undefined;
    // Only an OLM package has a description, and it may be in any of the clusters.
    const described = offered.find(crd => crd.evidence === 'olm') ?? offered[0];
    const { title, description, links } = described.operator;
    const groups = sortedSet(offered.map(crd => crd.group));
    return {
      apiVersion: 'backstage.io/v1alpha1',
      kind: 'Component',
      metadata: {
        ...splitRef(entityRef),
        title,
        description: inertMarkdown(
          description ?? `Offers the Kubernetes APIs of ${groups.join(', ')}.`,
        ),
        links,
      },
      spec: {
        type: OPERATOR_COMPONENT_TYPE,
        lifecycle: 'production',
        owner: configuredOwnerOf(groups, this.settings),
        providesApis: this.#refsOf(offered),
      },
    };
  }

  api(entityRef: string, definition: ApiDefinition): Entity {
    const [{ kind, group }] = this.#apis.get(entityRef)!;
    return {
      apiVersion: 'backstage.io/v1alpha1',
      kind: 'API',
      metadata: {
        ...splitRef(entityRef),
        title: `${kind} (${group})`,
        description: definition.summary,
        tags: ['crd'],
      },
      spec: {
        type: 'openapi',
        lifecycle: definition.lifecycle,
        owner: configuredOwnerOf([group], this.settings),
        definition: definition.text,
      },
    };
  }

  #refsOf(crds: KnownCrd[]): string[] {
    return sortedSet(crds.map(crd => this.choice.apis.get(crd.name)!));
  }
}
