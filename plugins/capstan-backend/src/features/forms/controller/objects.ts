import {
  identityOf,
  isFields,
  isTrackedByArgo,
  kindNamed,
  listAt,
  managersOf,
  stableJson,
  stringAt,
  stringMapAt,
  valueAt,
  withAnnotations,
  type Fields,
  type KindSpec,
} from '@capstan-gitops/core';
import {
  OWNER_LABEL,
  reviewResource,
  type Child,
  type ReviewContext,
  type Target,
} from '@capstan-gitops/core/forms';
import { digestOf } from '../cluster';

export const FIELD_MANAGER = 'capstan-controller';

/** A digest of what was last applied, which shows that a key has since been dropped. */
const APPLIED_ANNOTATION = 'capstan/applied';

export type Resource = ReturnType<typeof readResource>;
export type LiveChild = ReturnType<typeof readChild>;

export const CHILD_KINDS = [
  // Before the pods that read them.
  { ...kindNamed('', 'ConfigMap', 'v1'), apiVersion: 'v1' },
  { ...kindNamed('', 'Service', 'v1'), apiVersion: 'v1' },
  { ...kindNamed('apps', 'Deployment', 'v1'), apiVersion: 'apps/v1' },
];

type ChildKind = (typeof CHILD_KINDS)[number];

export const isDeleting = (raw: unknown) =>
  stringAt(raw, 'metadata', 'deletionTimestamp') !== undefined;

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
export function readResource(target: Target, raw: unknown) {
  const { apiVersion, kind } = target;
  return {
    ...identityOf(raw),
    object: { apiVersion, kind, ...contentOf(raw) },
    /** True if the resource is being deleted, or if its children are delivered together with it. */
    isUnmanaged: isDeleting(raw) || isTrackedByArgo(raw, target),
  };
}

export function readChild(kind: string, raw: unknown) {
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
    /** Set only if this controller made the child. */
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

export interface ChildRef {
  type: ChildKind;
  namespace: string;
  name: string;
}

export interface Desired extends ChildRef {
  /** The manifest with its digest annotation, and without an owner reference. */
  object: Fields;
  digest: string;
  once: boolean;
}

/** Maps that Kubernetes replaces whole, and in which one more key changes the meaning. */
const ATOMIC = ['selector', 'nodeSelector'];

export const describeChild = ({ type, namespace, name }: ChildRef) =>
  `${type.kind} ${namespace}/${name}`;

/** Whether `live` has all that `wanted` says. What defaults and others add is no difference. */
export function covers(live: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) {
    const items = Array.isArray(live) ? live : [];
    return wanted.every(item => items.some(it => covers(it, item)));
  }
  if (isFields(wanted))
    return Object.entries(wanted).every(([key, value]) =>
      ATOMIC.includes(key) && isFields(value) && Object.keys(value).length > 0
        ? stableJson(valueAt(live, key)) === stableJson(value)
        : covers(valueAt(live, key), value),
    );
  // The server leaves out most values that are "", 0 or false.
  return live === wanted || (live === undefined && !wanted);
}

export function isUpToDate(
  live: LiveChild,
  { object, once }: Desired,
): boolean {
  const { metadata, spec, data } = object;
  return once || covers(live.object, { metadata, spec, data });
}

function toDesired(type: ChildKind, { object, once }: Child): Desired {
  const { namespace, name } = identityOf(object);
  const digest = digestOf(object);
  const annotated = withAnnotations(object, { [APPLIED_ANNOTATION]: digest });
  return { type, namespace, name, object: annotated, digest, once };
}

function placementFault(child: Child, resource: Resource): string[] {
  const { namespace, name } = identityOf(child.object);
  const subject = `${child.object.kind} ${name} would be in the namespace ${namespace}`;
  if (!resource.namespace)
    return child.hasFixedNamespace
      ? []
      : [`${subject}, which the Katalog must name without a template`];
  return namespace === resource.namespace
    ? []
    : [`${subject}, but a child must be in that of its resource`];
}

/** The children to have, in the order of writing, or why the resource is not valid. */
export function desiredChildren(
  target: Target,
  resource: Resource,
  context: ReviewContext,
): { children: Desired[]; faults: string[] } {
  const { children, violations } = reviewResource(
    target,
    resource.object,
    context,
  );
  const faults = [
    ...violations.filter(it => it.severity === 'error').map(it => it.message),
    ...children.flatMap(child => placementFault(child, resource)),
  ];
  return {
    faults,
    children: CHILD_KINDS.flatMap(type =>
      children
        .filter(({ object }) => object.kind === type.kind)
        .map(child => toDesired(type, child)),
    ),
  };
}
