import {
  ANNOTATION_ORIGIN_LOCATION,
  type Entity,
  RELATION_DEPENDS_ON,
} from '@backstage/catalog-model';
import {
  ANNOTATION_DEFINED_KINDS,
  ANNOTATION_INSTANCES,
  ANNOTATION_MICROFRONTENDS,
  ANNOTATION_OPERATOR,
  ANNOTATION_PROBLEMS,
  ANNOTATION_RESTORED,
  ANNOTATION_USES_CRDS,
} from '@capstan-gitops/backstage-plugin-capstan-common';

const DAY_MS = 24 * 3_600_000;

const isA = (entity: Entity, kind: string) =>
  entity.kind.toLocaleLowerCase('en-US') === kind;

const isComponentOrResource = (entity: Entity) =>
  isA(entity, 'component') || isA(entity, 'resource');

const has = (entity: Entity, annotation: string) =>
  Boolean(entity.metadata.annotations?.[annotation]);

/** Whether an entity is a Component that can have placements. @public */
export function runsInKubernetes(entity: Entity): boolean {
  return (
    isA(entity, 'component') &&
    (Boolean(entity.metadata.k8sAnnotationSync) ||
      has(entity, 'backstage.io/kubernetes-id') ||
      has(entity, 'backstage.io/kubernetes-label-selector'))
  );
}

/** Whether an entity has claims, composite resources or other instances of its own. */
export function hasInstances(entity: Entity): boolean {
  return isComponentOrResource(entity) && has(entity, ANNOTATION_INSTANCES);
}

/** Whether an entity has an Infrastructure tab: it has instances, or depends on a Resource. @public */
export function hasInfrastructure(entity: Entity): boolean {
  const dependsOnResource = (entity.relations ?? []).some(
    ({ type, targetRef }) =>
      type === RELATION_DEPENDS_ON && /^resource:/i.test(targetRef),
  );
  return (
    hasInstances(entity) || (isComponentOrResource(entity) && dependsOnResource)
  );
}

/** Whether a form may have made what an entity has in the clusters. @public */
export function mayHaveForms(entity: Entity): boolean {
  return runsInKubernetes(entity) || hasInstances(entity);
}

/** Whether an entity has a Delivery metrics tab. @public */
export function hasDeliveryMetrics(entity: Entity): boolean {
  const hasComponents = isA(entity, 'group') || isA(entity, 'system');
  return hasComponents || runsInKubernetes(entity);
}

/** Whether an entity has a problems card. @public */
export function hasProblems(entity: Entity): boolean {
  return has(entity, ANNOTATION_PROBLEMS);
}

/** Whether an entity has an Operator tab. @public */
export function isOperator(entity: Entity): boolean {
  return isA(entity, 'component') && has(entity, ANNOTATION_OPERATOR);
}

/** Whether an entity has a Usage tab. @public */
export function isDefinedApi(entity: Entity): boolean {
  return isA(entity, 'api') && has(entity, ANNOTATION_DEFINED_KINDS);
}

/** Whether an entity has a CRDs tab. @public */
export function mayUseCrds(entity: Entity): boolean {
  const usesCrds =
    isA(entity, 'component') && has(entity, ANNOTATION_USES_CRDS);
  return usesCrds || runsInKubernetes(entity) || isOperator(entity);
}

/** Whether an entity has a Microfrontends tab. @public */
export function hasMicrofrontends(entity: Entity): boolean {
  return (
    isComponentOrResource(entity) && has(entity, ANNOTATION_MICROFRONTENDS)
  );
}

/** Whether Capstan provides an entity, and so puts it back if it is deleted. @public */
export function isProvidedByCapstan(entity: Entity): boolean {
  const origin = entity.metadata.annotations?.[ANNOTATION_ORIGIN_LOCATION];
  return origin === 'capstan:clusters';
}

/** Whether an entity was deleted and put back within the last day. @public */
export function wasRestored(entity: Entity): boolean {
  const time = entity.metadata.annotations?.[ANNOTATION_RESTORED] ?? '';
  return isProvidedByCapstan(entity) && Date.now() - Date.parse(time) < DAY_MS;
}
