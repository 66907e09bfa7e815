import type { Entity } from '@backstage/catalog-model';
import { ANNOTATION_PROBLEMS } from '@capstan-gitops/backstage-plugin-capstan-common';

/** Whether an entity has a problems card. @public */
export function hasProblems({ metadata }: Entity): boolean {
  return Boolean(metadata.annotations?.[ANNOTATION_PROBLEMS]);
}
