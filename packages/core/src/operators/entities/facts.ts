import {
  parseEntityRef,
  RELATION_API_CONSUMED_BY,
  RELATION_API_PROVIDED_BY,
  RELATION_CONSUMES_API,
  RELATION_DEPENDENCY_OF,
  RELATION_DEPENDS_ON,
  RELATION_PROVIDES_API,
  stringifyEntityRef,
  type CompoundEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import {
  ANNOTATION_CRD,
  ANNOTATION_DEFINED_KINDS,
  ANNOTATION_OPERATOR,
  ANNOTATION_USES_CRDS,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../../collections';
import { objectKey } from '../../kubernetes';
import { admitClaims } from '../../workloads/components/admission';
import { ownerOf } from '../../workloads/entities/facts';
import type { Claim } from '../../workloads/model';
import type { WorkloadSettings } from '../../workloads/settings';
import type { AdmittedUse } from '../links/admitUse';
import { mayUse } from '../links/InstanceIndex';

/** What the clusters' CRDs say about an entity, as the writer stores it. */
export interface OperatorFacts {
  /** For an API: the name of its CRD. */
  crd?: string;
  /** For the API of a definition: its qualified kinds. */
  definedKinds?: string[];
  /** By the key of each instance of a definition that asks for the entity: the APIs that it uses. */
  definedUses?: Record<string, string[]>;
  /** For an operator: its id, and the refs of its APIs. */
  operator?: { id: string; apis: string[] };
  /** The teams of the operator or the API. */
  teams?: string[];
  /** Each use has the refs of its API and its operator, if those are entities. */
  uses?: (AdmittedUse & { api?: string; operator?: string })[];
  /** The owner that all this was checked against, if something else has the name. */
  settledFor?: string;
}

export interface Relation {
  source: CompoundEntityRef;
  type: string;
  target: CompoundEntityRef;
}

/** Gives a function that relates an entity to others, in both directions. */
export function relationsOf(entity: Entity) {
  const ownRef = stringifyEntityRef(entity);
  const source = parseEntityRef(ownRef);
  return (refs: string[], type: string, reverse: string): Relation[] =>
    sortedSet(refs)
      .filter(ref => ref !== ownRef)
      .map(ref => parseEntityRef(ref))
      .flatMap(target => [
        { source, type, target },
        { source: target, type: reverse, target: source },
      ]);
}

function admittedUses(
  entity: Entity,
  uses: NonNullable<OperatorFacts['uses']>,
  claims: Claim[],
  settings: WorkloadSettings,
) {
  if (uses.length === 0) return [];
  const owner = ownerOf(entity);
  const placements = new Set(
    admitClaims(claims, settings, owner).claims.map(it => objectKey(it.object)),
  );
  return uses.filter(
    use =>
      mayUse(settings.claims, owner, use) &&
      (!use.via || placements.has(objectKey(use.via))),
  );
}

/**
 * Adds the facts to an entity, whoever defines it, and gives its relations.
 * Facts that the entity claims for itself are removed: routes trust them.
 *
 * @param claims - All workloads' claims on the entity.
 */
export function withOperatorFacts(
  entity: Entity,
  facts: OperatorFacts | undefined,
  claims: Claim[],
  settings: WorkloadSettings,
): { entity: Entity; relations: Relation[] } {
  const uses = admittedUses(entity, facts?.uses ?? [], claims, settings);
  const annotations = { ...entity.metadata.annotations };
  for (const [key, value] of Object.entries({
    [ANNOTATION_CRD]: facts?.crd,
    [ANNOTATION_DEFINED_KINDS]: facts?.definedKinds?.join(','),
    [ANNOTATION_OPERATOR]: facts?.operator?.id,
    [ANNOTATION_USES_CRDS]: sortedSet(uses.map(use => use.crd)).join(','),
  })) {
    if (value) annotations[key] = value;
    else delete annotations[key];
  }

  const relate = relationsOf(entity);
  const provided = facts?.operator?.apis ?? [];
  const consumed = [
    ...uses.flatMap(use => use.api ?? []),
    ...Object.values(facts?.definedUses ?? {}).flat(),
  ];
  const operators = uses.flatMap(use => use.operator ?? []);
  return {
    entity: { ...entity, metadata: { ...entity.metadata, annotations } },
    relations: [
      ...relate(provided, RELATION_PROVIDES_API, RELATION_API_PROVIDED_BY),
      ...relate(consumed, RELATION_CONSUMES_API, RELATION_API_CONSUMED_BY),
      ...relate(operators, RELATION_DEPENDS_ON, RELATION_DEPENDENCY_OF),
    ],
  };
}
