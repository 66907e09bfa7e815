import type { Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_OPERATOR,
  ANNOTATION_USES_CRDS,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { runsInKubernetes } from '../shared/runsInKubernetes';

const isComponentWith = ({ kind, metadata }: Entity, annotation: string) =>
  kind.toLocaleLowerCase('en-US') === 'component' &&
  Boolean(metadata.annotations?.[annotation]);

/** Whether an entity has an Operator tab. @public */
export function isOperator(entity: Entity): boolean {
  return isComponentWith(entity, ANNOTATION_OPERATOR);
}

/** Whether an entity has a CRDs tab. @public */
export function mayUseCrds(entity: Entity): boolean {
  return (
    runsInKubernetes(entity) ||
    isComponentWith(entity, ANNOTATION_USES_CRDS) ||
    isOperator(entity)
  );
}
