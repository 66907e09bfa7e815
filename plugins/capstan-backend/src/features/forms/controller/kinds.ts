import {
  identityOf,
  kindNamed,
  listAt,
  stringAt,
  stringMapAt,
  valueAt,
  type Fields,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { OWNER_LABEL, type Target } from '@capstan-gitops/core/forms';

export const FIELD_MANAGER = 'capstan-controller';

/** A digest of what was last applied, which shows that a key has since been dropped. */
export const APPLIED_ANNOTATION = 'capstan/applied';

const TRACKING_ID = 'argocd.argoproj.io/tracking-id';

export interface Resource extends KubeObject {
  object: Fields;
  /** True if the resource is being deleted, or if Argo CD syncs it together with its children. */
  isUnmanaged: boolean;
}

export interface LiveChild extends KubeObject {
  kind: string;
  object: Fields;
  /** Set only if this controller made the child. */
  owner?: { uid: string; kind: string; name: string };
  isDeleting: boolean;
}

export const CHILD_KINDS = [
  // Before the pods that read them.
  { ...kindNamed('', 'ConfigMap', 'v1'), apiVersion: 'v1' },
  { ...kindNamed('', 'Service', 'v1'), apiVersion: 'v1' },
  { ...kindNamed('apps', 'Deployment', 'v1'), apiVersion: 'apps/v1' },
];

export type ChildKind = (typeof CHILD_KINDS)[number];

const managersOf = (raw: unknown) =>
  listAt(raw, 'metadata', 'managedFields').map(it => stringAt(it, 'manager'));

const isDeleting = (raw: unknown) =>
  stringAt(raw, 'metadata', 'deletionTimestamp') !== undefined;

function isTrackedByArgo(raw: unknown, { group, kind }: Target): boolean {
  const { name } = identityOf(raw);
  const id = stringAt(raw, 'metadata', 'annotations', TRACKING_ID);
  // An id that describes another object was only copied from it.
  if (id) return id.includes(`:${group}/${kind}:`) && id.endsWith(`/${name}`);
  const labels = stringMapAt(raw, 'metadata', 'labels');
  // Helm charts and people set the usual label too.
  return (
    'argocd.argoproj.io/instance' in labels ||
    ('app.kubernetes.io/instance' in labels &&
      managersOf(raw).some(manager => manager?.startsWith('argocd')))
  );
}

function contentOf(raw: unknown) {
  const { name, namespace } = identityOf(raw);
  const annotations = stringMapAt(raw, 'metadata', 'annotations');
  delete annotations['kubectl.kubernetes.io/last-applied-configuration'];
  const labels = stringMapAt(raw, 'metadata', 'labels');
  return {
    metadata: { name, namespace, labels, annotations },
    spec: valueAt(raw, 'spec'),
  };
}

/** Keeps only what a file in Git has too, so that `render` would give the same children. */
export function readResource(target: Target, raw: unknown): Resource {
  const { apiVersion, kind } = target;
  return {
    ...identityOf(raw),
    object: { apiVersion, kind, ...contentOf(raw) },
    isUnmanaged: isDeleting(raw) || isTrackedByArgo(raw, target),
  };
}

export function readChild(kind: string, raw: unknown): LiveChild {
  const content = contentOf(raw);
  const reference = listAt(raw, 'metadata', 'ownerReferences').find(
    it => valueAt(it, 'controller') === true,
  );
  // An operator of the same resource would set the same reference.
  const isOurs =
    APPLIED_ANNOTATION in content.metadata.annotations ||
    managersOf(raw).includes(FIELD_MANAGER);
  const text = (key: string) => stringAt(reference, key) ?? '';
  return {
    ...identityOf(raw),
    kind,
    object: { ...content, data: valueAt(raw, 'data') },
    owner:
      reference && isOurs
        ? { uid: text('uid'), kind: text('kind'), name: text('name') }
        : undefined,
    isDeleting: isDeleting(raw),
  };
}

export function resourceSpec(target: Target): KindSpec<Resource> {
  const { kind, group, version, plural, namespaced } = target;
  return {
    ...kindNamed(group, kind, version),
    plural,
    namespaced,
    optional: true,
    project: raw => readResource(target, raw),
  };
}

export const childSpec = (type: ChildKind): KindSpec<LiveChild> => ({
  ...type,
  labelSelector: OWNER_LABEL,
  project: raw => readChild(type.kind, raw),
});
