import type { Entity } from '@backstage/catalog-model';
import { OPERATOR_COMPONENT_TYPE } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap, sortedSet } from '../../collections';
import {
  byKeys,
  compareText,
  objectKey,
  qualifiedKind,
} from '../../kubernetes';
import { splitRef } from '../../workloads/names';
import type { NameAssignment } from '../../workloads/tenancy/owningTeam';
import {
  definedApiEntity,
  readDefinition,
  schemaSourcesOf,
} from '../definitions/definedApiEntity';
import {
  crdNameOf,
  crdNamesOf,
  definedApis,
  definedCrds,
  guessedRefOf,
  type DefinedApi,
} from '../definitions/definedApis';
import type { DefinitionSettings, KnownDefinition } from '../definitions/model';
import type { AdmittedUse } from '../links/admitUse';
import {
  apiDefinitionOf,
  type ApiDefinition,
  type SchemaSource,
} from '../schema/openApi';
import { configuredOwnerOf } from '../settings';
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

/** All that entities are made from. */
export interface KnownApis {
  crds: KnownCrd[];
  definitions: KnownDefinition[];
  /** Whether a CRD has had an API of its own under this ref. */
  hadApi(entityRef: string): boolean;
}

/**
 * The entities that all clusters' CRDs and definitions amount to. Where clusters differ, the
 * last in order is used, which is usually production.
 */
export class OperatorEntities {
  readonly choice: CatalogChoice;
  readonly assignments: Map<string, NameAssignment>;
  readonly #owners = new Map<string, string | undefined>();
  readonly #byName: Map<string, KnownCrd[]>;
  readonly #apis = new Map<string, KnownCrd[]>();
  readonly #operators = new Map<string, KnownCrd[]>();
  readonly #defined = new Map<string, DefinedApi>();
  /** The refs of APIs, by the key of a definition. */
  readonly #byDefinition = new SetMap<string>();
  /** The ref of the stored version's API, by cluster and qualified kind. */
  readonly #byKind = new Map<string, string>();

  constructor(
    { crds, definitions, hadApi }: KnownApis,
    private readonly settings: DefinitionSettings,
    clusterOrder: (a: string, b: string) => number,
    naming: OperatorNaming,
  ) {
    const sorted = crds.toSorted(
      (a, b) =>
        clusterOrder(b.cluster, a.cluster) || compareText(a.name, b.name),
    );
    const { maxApis } = settings.operators;
    const all = definedApis(
      definitions.toSorted(
        ({ object: a }, { object: b }) =>
          clusterOrder(b.cluster, a.cluster) || compareText(a.name, b.name),
      ),
      settings,
    );
    const defined = all.slice(0, maxApis);
    const kept = new Set(defined.map(it => it.ref));
    for (const [ref, { seats }] of naming.names.previous)
      if (hadApi(ref)) kept.add(seats[0]);
    const wanted = chooseEntities(sorted, settings.operators, {
      defined: definedCrds(definitions, crds),
      isKept: ref => kept.has(ref) || hadApi(ref),
    });
    if (all.length > maxApis)
      wanted.notices.push(
        `${all.length - maxApis} APIs of definitions are not in the catalog, because capstan.operators.maxApis is ${maxApis}.`,
      );
    const named = nameEntities(
      wanted,
      sorted,
      settings.operators,
      naming,
      defined.map(api => ({
        ref: api.ref,
        formerRef: guessedRefOf(api, settings),
        owner: readDefinition(api.copies[0], settings).owner,
        crds: crdNamesOf(api),
      })),
    );
    this.choice = named.choice;
    this.assignments = named.assignments;
    for (const ref of this.assignments.keys())
      this.#owners.set(ref, naming.names.owningTeamOf(ref)?.owner);
    this.#byName = Map.groupBy(sorted, crd => crd.name);
    for (const [name, ref] of this.choice.apis)
      this.#apis.set(ref, this.#byName.get(name)!);
    for (const api of defined)
      this.#addDefined(named.definedRefs.get(api.ref)!, api);
    const offers = Map.groupBy(
      sorted.filter(crd => this.choice.apis.has(crd.name)),
      crd => crd.operator.id,
    );
    for (const [id, ref] of this.choice.operators)
      this.#operators.set(ref, offers.get(id)!);
  }

  refs(): string[] {
    return [...this.#operators.keys(), ...this.apiRefs()];
  }

  apiRefs(): string[] {
    return [...this.#apis.keys(), ...this.#defined.keys()];
  }

  /** Where an API's schemas are, the preferred cluster first. None while a definition has made no CRD. */
  schemaSources(entityRef: string): SchemaSource[] {
    const defined = this.#defined.get(entityRef);
    if (defined) return schemaSourcesOf(defined, this.settings);
    return (this.#apis.get(entityRef) ?? []).map(
      ({ cluster, name, kind, group, revision }) => ({
        cluster,
        names: [name],
        kind,
        group,
        revision,
        convert: ([raw]) => apiDefinitionOf(raw),
      }),
    );
  }

  apisOfDefinition(key: string): string[] {
    return [...this.#byDefinition.get(key)];
  }

  /** The API that a cluster's instances of a qualified kind use. */
  apiOfKind(cluster: string, kind: string): string | undefined {
    return this.#byKind.get(`${cluster} ${kind}`);
  }

  /** @param admitted - The entity's uses, and the owner that they were admitted for. */
  factsOf(
    entityRef: string,
    { uses, owner }: { uses: AdmittedUse[]; owner?: string },
  ): OperatorFacts | undefined {
    const copies = this.#defined.get(entityRef)?.copies;
    const crd = copies
      ? crdNameOf(copies[0].kinds.at(-1)!)
      : this.#apis.get(entityRef)?.[0].name;
    const offered = this.#operators.get(entityRef);
    if (!crd && !offered && uses.length === 0) return undefined;
    return {
      crd,
      definedKinds:
        copies && sortedSet(copies.flatMap(it => it.kinds.map(qualifiedKind))),
      operator: offered && {
        id: offered[0].operator.id,
        apis: this.#refsOf(offered),
      },
      settledFor: this.#owners.get(entityRef) ?? owner,
      teams: this.assignments
        .get(entityRef)
        ?.members.flatMap(it => it.tenant ?? []),
      uses: uses.map(use => {
        const same = this.#byName.get(use.crd);
        const id = same?.find(it => it.cluster === use.cluster)?.operator.id;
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
        owner: configuredOwnerOf(groups, this.settings.operators),
        providesApis: this.#refsOf(offered),
      },
    };
  }

  api(entityRef: string, definition?: ApiDefinition): Entity | undefined {
    const defined = this.#defined.get(entityRef);
    if (defined)
      return definedApiEntity(entityRef, defined, definition, this.settings);
    const copies = this.#apis.get(entityRef);
    if (!copies || !definition) return undefined;
    const [{ kind, group }] = copies;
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
        owner: configuredOwnerOf([group], this.settings.operators),
        definition: definition.text,
      },
    };
  }

  #addDefined(ref: string, api: DefinedApi): void {
    this.#apis.delete(ref);
    this.#defined.set(ref, api);
    for (const { object, kinds } of api.copies) {
      this.#byDefinition.add(objectKey(object), ref);
      for (const kind of kinds) {
        if (api.version && api.version !== kind.versions[0]) continue;
        this.#byKind.set(`${object.cluster} ${qualifiedKind(kind)}`, ref);
        const name = crdNameOf(kind);
        if (!this.choice.apis.has(name)) this.choice.apis.set(name, ref);
      }
    }
  }

  #refsOf(crds: KnownCrd[]): string[] {
    return sortedSet(crds.map(crd => this.choice.apis.get(crd.name)!));
  }
}
