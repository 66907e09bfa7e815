import type { Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_DERIVED,
  ANNOTATION_INSTANCES,
  ANNOTATION_PLACEMENTS,
  STATUS_TYPE_PROBLEM,
  type ObjectRef,
  type Problem,
  type ProblemType,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { z } from 'zod';
import {
  equalTo,
  listAt,
  matchesSelector,
  parseSelector,
  stringAt,
  valueAt,
  type Requirement,
  type StringMap,
} from '../../kubernetes';
import { jsonItems } from '../annotations/AnnotationReader';
import { STOCK } from '../annotations/stock';

const objectRef = z.object({
  cluster: z.string(),
  namespace: z.string(),
  kind: z.string(),
  group: z.string().optional(),
  name: z.string(),
});

const placement = objectRef.extend({
  environment: z.string().optional(),
  linkedBy: z.enum(['annotation', 'terasky', 'adoption']),
  /** The component that it asked for, if that is another team's. */
  requested: z.string().optional(),
  /** Its team, if the annotations do not say and it is not the entity's owner. */
  tenant: z.string().optional(),
  guest: z.literal(true).optional(),
  partner: z.literal(true).optional(),
});

/** A placement as the catalog remembers it. */
export type RecordedPlacement = z.output<typeof placement>;

const problem = z.object({
  type: z.enum([
    'corrected',
    'rejected',
    'conflict',
    'claim-refused',
    'name-taken',
    'unknown-owner',
    'catalog-url',
  ]),
  object: objectRef,
  annotation: z.string().optional(),
  message: z.string(),
  fix: z.string(),
});

export function recordedPlacements(entity: Entity): RecordedPlacement[] {
  // Only on a Component does Capstan write the annotation. Elsewhere a file could forge it.
  if (entity.kind.toLowerCase() !== 'component') return [];
  return recordedIn(entity, ANNOTATION_PLACEMENTS);
}

/** The placements and the instances. */
export function recordedObjects(entity: Entity): RecordedPlacement[] {
  if (!['component', 'resource'].includes(entity.kind.toLowerCase())) return [];
  return [
    ...recordedPlacements(entity),
    ...recordedIn(entity, ANNOTATION_INSTANCES),
  ];
}

function recordedIn(entity: Entity, key: string): RecordedPlacement[] {
  const items = jsonItems(entity.metadata.annotations?.[key] ?? '');
  return items?.flatMap(item => placement.safeParse(item).data ?? []) ?? [];
}

/** The problems that depend on what else the catalog holds, and so only its writer finds. */
export const FOUND_BY_WRITER: readonly ProblemType[] = [
  'catalog-url',
  'claim-refused',
  'name-taken',
  'unknown-owner',
];

export function recordedProblems(entity: unknown): Problem[] {
  return listAt(entity, 'status', 'items')
    .filter(item => stringAt(item, 'type') === STATUS_TYPE_PROBLEM)
    .flatMap(item => problem.safeParse(valueAt(item, 'problem')).data ?? []);
}

export interface WorkloadLookup {
  selector: Requirement[];
  namespace?: string;
}

const LOOKUP_KEYS = [STOCK.id, STOCK.labelSelector, STOCK.namespace];

const isDerived = (annotations: StringMap, key: string) =>
  annotations[ANNOTATION_DERIVED]?.split(',').includes(key);

/**
 * Where the entity's stock Kubernetes annotations say to look for workloads,
 * if the user set any of them.
 */
export function lookupOf(entity: Entity): WorkloadLookup | undefined {
  const annotations = entity.metadata.annotations ?? {};
  return LOOKUP_KEYS.some(
    key => annotations[key] && !isDerived(annotations, key),
  )
    ? parseLookup(annotations)
    : undefined;
}

/** Where the selector that Capstan derived for the entity looks. */
export function derivedLookupOf(entity: Entity): WorkloadLookup | undefined {
  const annotations = entity.metadata.annotations ?? {};
  return [STOCK.id, STOCK.labelSelector].some(key =>
    isDerived(annotations, key),
  )
    ? parseLookup(annotations)
    : undefined;
}

export function parseLookup(
  annotations: StringMap,
): WorkloadLookup | undefined {
  const [id, text, namespace] = LOOKUP_KEYS.map(
    key => annotations[key]?.trim() || undefined,
  );
  const byId = id ? equalTo({ [STOCK.id]: id }) : undefined;
  const selector = text ? parseSelector(text) : byId;
  return selector && { selector, namespace: namespace?.toLowerCase() };
}

export function matchesLookup(
  { selector, namespace }: WorkloadLookup,
  object: ObjectRef,
  labels: StringMap,
): boolean {
  return (
    (!namespace || namespace === object.namespace) &&
    matchesSelector(selector, labels)
  );
}
