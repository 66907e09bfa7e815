import type { Entity } from '@backstage/catalog-model';

const STOCK_ANNOTATIONS = [
  'backstage.io/kubernetes-id',
  'backstage.io/kubernetes-label-selector',
];

/** Whether an entity is a Component that can have placements. @public */
export function runsInKubernetes({ kind, metadata }: Entity): boolean {
  return (
    kind.toLocaleLowerCase('en-US') === 'component' &&
    (Boolean(metadata.k8sAnnotationSync) ||
      STOCK_ANNOTATIONS.some(key => metadata.annotations?.[key]))
  );
}
