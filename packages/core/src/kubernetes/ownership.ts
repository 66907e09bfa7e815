import { annotationAt, labelAt, listAt, stringMapAt, valueAt } from './fields';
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

/** The owner reference that is marked as the controller, else the first. */
export function controllerRefOf(raw: unknown): unknown {
  const owners = listAt(raw, 'metadata', 'ownerReferences');
  return owners.find(it => valueAt(it, 'controller') === true) ?? owners[0];
}

export function controllerOf(raw: unknown): Controller | undefined {
  const { kind, name, uid } = stringMapAt(controllerRefOf(raw));
  return kind && name && uid ? { kind, name, uid } : undefined;
}

/** An object's controller, with its API group. */
export interface TypedController extends Controller {
  group: string;
}

export function typedControllerOf(raw: unknown): TypedController | undefined {
  const {
    apiVersion = '',
    kind,
    name,
    uid,
  } = stringMapAt(controllerRefOf(raw));
  const group = apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
  return kind && name && uid ? { group, kind, name, uid } : undefined;
}

/** An annotation that Argo Rollouts and the Deployment controller each have. */
const annotationOf = (raw: unknown, name: string) =>
  annotationAt(raw, `rollout.argoproj.io/${name}`) ??
  annotationAt(raw, `deployment.kubernetes.io/${name}`);

const toRevision = (text = '') =>
  /^\d{1,15}$/.test(text) ? Number(text) : undefined;

export const revisionOf = (raw: unknown) =>
  toRevision(annotationOf(raw, 'revision'));

export const earlierRevisionOf = (raw: unknown) =>
  toRevision(annotationOf(raw, 'revision-history')?.split(',').at(-1));

export const podHashOf = (raw: unknown) =>
  labelAt(raw, 'rollouts-pod-template-hash') ??
  labelAt(raw, 'pod-template-hash');
