import { listAt, stringAt, valueAt } from './fields';
import type { KubeObject } from './kinds';

/** The object, in the same namespace, that controls another. */
export interface Controller {
  kind: string;
  name: string;
  uid: string;
}

export interface Owned extends KubeObject {
  owner?: Controller;
}

export function controllerOf(raw: unknown): Controller | undefined {
  const owners = listAt(raw, 'metadata', 'ownerReferences');
  const owner =
    owners.find(item => valueAt(item, 'controller') === true) ?? owners[0];
  const [kind, name, uid] = ['kind', 'name', 'uid'].map(field =>
    stringAt(owner, field),
  );
  return kind && name && uid ? { kind, name, uid } : undefined;
}

/** An annotation that Argo Rollouts and the Deployment controller each have. */
function annotationOf(raw: unknown, name: string): string | undefined {
  const annotations = valueAt(raw, 'metadata', 'annotations');
  return (
    stringAt(annotations, `rollout.argoproj.io/${name}`) ??
    stringAt(annotations, `deployment.kubernetes.io/${name}`)
  );
}

const toRevision = (text = '') =>
  /^\d{1,15}$/.test(text) ? Number(text) : undefined;

export const revisionOf = (raw: unknown) =>
  toRevision(annotationOf(raw, 'revision'));

export const earlierRevisionOf = (raw: unknown) =>
  toRevision(annotationOf(raw, 'revision-history')?.split(',').at(-1));

export function podHashOf(raw: unknown): string | undefined {
  const labels = valueAt(raw, 'metadata', 'labels');
  return (
    stringAt(labels, 'rollouts-pod-template-hash') ??
    stringAt(labels, 'pod-template-hash')
  );
}
