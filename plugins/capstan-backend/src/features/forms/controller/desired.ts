import {
  identityOf,
  isFields,
  stableJson,
  valueAt,
  withAnnotations,
  type Fields,
} from '@capstan-gitops/core';
import {
  reviewResource,
  type Child,
  type ReviewContext,
  type Target,
} from '@capstan-gitops/core/forms';
import { digestOf } from '../cluster';
import {
  APPLIED_ANNOTATION,
  CHILD_KINDS,
  type ChildKind,
  type LiveChild,
  type Resource,
} from './kinds';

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
