import type { Entity } from '@backstage/catalog-model';
import { annotationAt, isFields, valueAt } from '../kubernetes';
import { clean, parseOwner, parseRef, splitRef } from '../workloads/names';

/** What stamping needs of a Component in a catalog-info file. */
export interface Component {
  /** A full ref in lower case, for comparing. */
  ref: string;
  name: string;
  namespace: string;
  /** As it goes into the annotation. */
  owner?: string;
  kubernetesId?: string;
  labelSelector?: string;
}

/** The full ref that the catalog reads from a `component` annotation. */
export function componentRef(text: string): string | undefined {
  return parseRef(text, { kind: 'component', allowedKinds: ['component'] })
    .value;
}

/** Such as `{$text: ./OWNER}`, which the catalog fills in. */
const isPlaceholder = (value: unknown) =>
  isFields(value) && /^\$[^,]*$/.test(Object.keys(value).join());

/** Undefined if an annotation cannot express the owner. The catalog then takes it from the file. */
function ownerOf(entity: Entity, namespace: string): string | undefined {
  const written = valueAt(entity, 'spec', 'owner') ?? '';
  if (isPlaceholder(written)) return undefined;
  if (typeof written !== 'string')
    throw new Error(
      `spec.owner of ${entity.metadata.name} must be the name of a Group, or a ref such as group:default/payments`,
    );
  const text = clean(written);
  const { value, corrected } = parseOwner(text, namespace);
  if (corrected) return undefined;
  // An annotation's short name means the default namespace, but an entity's means its own.
  return value === parseOwner(text).value ? text : value;
}

/** Throws if the catalog would refuse a Component's name or owner. */
export function componentsOf(entities: Entity[]): Component[] {
  return entities
    .filter(entity => entity.kind === 'Component')
    .map(entity => {
      const { name, namespace = 'default' } = entity.metadata;
      const { value: ref, corrected } = parseRef(
        `component:${namespace}/${name}`,
        { kind: 'component' },
      );
      if (!ref || corrected)
        throw new Error(
          `${JSON.stringify(`${namespace}/${name}`)} is not a valid Component name; use at most 63 letters, digits, "-", "_" or ".", with a letter or digit at each end`,
        );
      const annotation = (key: string) =>
        annotationAt(entity, `backstage.io/${key}`)?.trim();
      const parts = splitRef(ref);
      return {
        ref,
        ...parts,
        owner: ownerOf(entity, parts.namespace),
        kubernetesId: annotation('kubernetes-id'),
        labelSelector: annotation('kubernetes-label-selector'),
      };
    });
}
