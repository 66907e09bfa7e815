import type { Entity } from '@backstage/catalog-model';
import type { AlphaEntity } from '@backstage/catalog-model/alpha';
import {
  ANNOTATION_CLUSTERS,
  ANNOTATION_DERIVED,
  ANNOTATION_ENVIRONMENTS,
  ANNOTATION_INSTANCES,
  ANNOTATION_PLACEMENTS,
  ANNOTATION_PROBLEMS,
  STATUS_TYPE_PROBLEM,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { firstOfEach } from '../../collections';
import {
  describeObject,
  objectKey,
  stringAt,
  type StringMap,
} from '../../kubernetes';
import { withoutValue } from '../annotations/AnnotationReader';
import { admitClaims, type Admission } from '../components/admission';
import { conflictsAmong, mergeTraits } from '../components/mergeTraits';
import { isOfWorkload, type Claim } from '../model';
import { parseOwner } from '../names';
import type { WorkloadSettings } from '../settings';
import { tenantOf } from '../tenancy/tenant';
import { distinct, missingStockAnnotations, sole } from './stockAnnotations';

const MAX_PROBLEMS_ON_ENTITY = 50;

/** What the clusters know about a component, as the writer stores it. */
export interface ComponentFacts {
  claims: Claim[];
  /** The problems that the clusters alone do not show, such as a missing file. */
  problems: Problem[];
  /** The origin location of the registered entity that the claims were settled against. */
  registeredAt?: string;
  /** Set when the claims hold only while that entity has this owner. */
  registeredFor?: string;
}

/** The full ref of the owner that an entity names. */
export function ownerOf(entity: Entity): string | undefined {
  const owner = stringAt(entity.spec, 'owner');
  return owner && parseOwner(owner, entity.metadata.namespace).value;
}

/** Puts environments in the configured order, and unlisted ones after them. */
export function orderEnvironments(
  names: (string | undefined)[],
  order: string[],
): string[] {
  const rank = (name: string) =>
    order.includes(name) ? order.indexOf(name) : order.length;
  return distinct(names).sort((a, b) => rank(a) - rank(b));
}

/** All that the claims on a component show to be wrong, each fault once. */
export function problemsOf(
  admission: Admission,
  settings: WorkloadSettings,
): Problem[] {
  const { claims, owner } = admission;
  return distinctProblems([
    ...conflictsAmong(claims, owner, settings.annotationPrefix),
    ...claims.flatMap(claim => claim.problems),
    ...admission.problems,
  ]);
}

/** Keeps the first report of each fault. */
export function distinctProblems(problems: Problem[]): Problem[] {
  return firstOfEach(
    problems,
    ({ object, annotation, message }) =>
      `${objectKey(object)} ${annotation} ${message}`,
  );
}

/** Every signed-in user can read the catalog, and a value that was refused may be a password. */
function redacted(problem: Problem): Problem {
  return { ...problem, message: withoutValue(problem) };
}

export function statusItem(found: Problem) {
  const problem = redacted(found);
  const place = [describeObject(problem.object), problem.annotation]
    .filter(Boolean)
    .join(', ');
  return {
    type: STATUS_TYPE_PROBLEM,
    level: 'warning' as const,
    message: `${place}: ${problem.message} ${problem.fix}`,
    problem,
  };
}

function placementAnnotations(
  claims: Claim[],
  existing: StringMap,
  settings: WorkloadSettings,
): StringMap {
  const stock = missingStockAnnotations(
    claims,
    existing,
    settings.annotationPrefix,
  );
  const placed = claims.some(isOfWorkload)
    ? claims.filter(isOfWorkload)
    : claims;
  const environments = orderEnvironments(
    placed.map(claim => claim.environment),
    settings.environments,
  );
  return {
    ...stock,
    [ANNOTATION_CLUSTERS]: distinct(
      placed.map(claim => claim.object.cluster),
    ).join(','),
    ...(environments.length > 0 && {
      [ANNOTATION_ENVIRONMENTS]: environments.join(','),
    }),
    ...(Object.keys(stock).length > 0 && {
      [ANNOTATION_DERIVED]: distinct(Object.keys(stock)).join(','),
    }),
  };
}

function toRecordedInstance(claim: Claim, owner: string | undefined) {
  const { object, instance, environment, linkedBy, requested } = claim;
  if (!instance) return [];
  const tenant = tenantOf(claim);
  return {
    ...object,
    group: instance.group,
    environment,
    linkedBy,
    requested,
    tenant: tenant === owner ? undefined : tenant,
    guest: claim.guest,
    partner: claim.partner,
  };
}

const FACT_ANNOTATIONS = [
  ANNOTATION_INSTANCES,
  ANNOTATION_PLACEMENTS,
  ANNOTATION_CLUSTERS,
  ANNOTATION_ENVIRONMENTS,
  ANNOTATION_DERIVED,
  ANNOTATION_PROBLEMS,
];

/**
 * Adds the clusters' facts to a Component or Resource, and leaves its own fields intact.
 * Facts that the entity claims for itself are removed: routes trust them.
 */
export function withFacts(
  entity: AlphaEntity,
  facts: ComponentFacts | undefined,
  settings: WorkloadSettings,
): AlphaEntity {
  const annotations = { ...entity.metadata.annotations };
  for (const key of FACT_ANNOTATIONS) delete annotations[key];
  const result = { ...entity, metadata: { ...entity.metadata, annotations } };
  if (!facts) return result;

  const admission = admitClaims(facts.claims, settings, ownerOf(entity));
  const { claims, guests } = admission;
  const all = [...claims, ...guests];
  const placements = all
    .filter(isOfWorkload)
    .map(
      ({
        object,
        environment,
        linkedBy,
        requested,
        tenant,
        guest,
        partner,
      }) => ({
        ...object,
        environment,
        linkedBy,
        requested,
        tenant: tenant === admission.owner ? undefined : tenant,
        guest,
        partner,
      }),
    );
  if (placements.length > 0)
    annotations[ANNOTATION_PLACEMENTS] = JSON.stringify(placements);
  const instances = all.flatMap(it => toRecordedInstance(it, admission.owner));
  if (instances.length > 0)
    annotations[ANNOTATION_INSTANCES] = JSON.stringify(instances);
  if (claims.length > 0)
    Object.assign(
      annotations,
      placementAnnotations(claims, annotations, settings),
    );
  const workloads = claims.filter(isOfWorkload);
  if (workloads.length > 0) {
    const farmFields = Object.entries({
      k8sAnnotationSync: true,
      k8sNamespace: sole(workloads.map(claim => claim.object.namespace)),
      k8sEnvironment: sole(workloads.map(claim => claim.environment)),
      k8sCatalogUrl: mergeTraits(claims).catalogUrl,
    });
    Object.assign(
      result.metadata,
      Object.fromEntries(farmFields.filter(([, value]) => value)),
    );
  }

  const problems = [...facts.problems, ...problemsOf(admission, settings)];
  const items = distinctProblems(problems.map(redacted))
    .slice(0, MAX_PROBLEMS_ON_ENTITY)
    .map(statusItem);
  if (items.length > 0) {
    annotations[ANNOTATION_PROBLEMS] = String(items.length);
    result.status = {
      ...entity.status,
      items: [...(entity.status?.items ?? []), ...items],
    };
  }
  return result;
}
