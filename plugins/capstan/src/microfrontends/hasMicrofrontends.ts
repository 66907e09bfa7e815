import type { Entity } from '@backstage/catalog-model';
import { ANNOTATION_MICROFRONTENDS } from '@capstan-gitops/backstage-plugin-capstan-common';

/** Whether an entity has a Microfrontends tab. @public */
export function hasMicrofrontends({ kind, metadata }: Entity): boolean {
  return (
    ['component', 'resource'].includes(kind.toLocaleLowerCase('en-US')) &&
    Boolean(metadata.annotations?.[ANNOTATION_MICROFRONTENDS])
  );
}
