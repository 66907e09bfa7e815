import { listAt, stringAt, valueAt } from '../kubernetes';

/**
 * The object, in the same namespace, that controls another.
 *
 * @public
 */
export interface Controller {
  kind: string;
  name: string;
  uid: string;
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

/** The revision that Argo Rollouts or the Deployment controller gave an object. */
export function revisionOf(raw: unknown): number | undefined {
  const annotations = valueAt(raw, 'metadata', 'annotations');
  const text =
    stringAt(annotations, 'rollout.argoproj.io/revision') ??
    stringAt(annotations, 'deployment.kubernetes.io/revision');
  return /^\d{1,15}$/.test(text ?? '') ? Number(text) : undefined;
}

export function podHashOf(raw: unknown): string | undefined {
  const labels = valueAt(raw, 'metadata', 'labels');
  return (
    stringAt(labels, 'rollouts-pod-template-hash') ??
    stringAt(labels, 'pod-template-hash')
  );
}
