import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ClusterObject,
  ObjectReader,
  ProviderKind,
  ProviderWorkload,
} from '../../extensions/providerApi';
import { clustersDeployingTo, destinationOf, type Hub } from './hubs';
import { inventoryId, isInInventory } from './inventory';
import {
  DELIVERER_KINDS,
  FLUX_NAMESPACE,
  helmReleaseKind,
  isOperatorsGroup,
} from './kinds';
import { isSameObject, mentionsIn } from './mentions';
import type { Deliverer, HelmRelease } from './model';

/** A workload, or a Flux object that another may have applied. */
export type Labelled = Required<ObjectRef> & { labels: Record<string, string> };

/** The object that another's labels name. Anyone can write them. */
export interface Mark {
  kind: ProviderKind<Deliverer>;
  namespace: string;
  name: string;
}

export interface Found extends ClusterObject<Deliverer> {
  kind: ProviderKind<Deliverer>;
  /** False if it has no inventory, and only the namespace speaks for the labels. */
  isListed: boolean;
}

const MAX_OWNERS = 5;

export function marksOf({ labels }: Pick<Labelled, 'labels'>): Mark[] {
  return Object.values(DELIVERER_KINDS).flatMap(kind => {
    const name = labels[`${kind.group}/name`];
    const namespace = labels[`${kind.group}/namespace`];
    return name && namespace ? { kind, namespace, name } : [];
  });
}

/** Whether the controller says that it applies the object. */
function lists({ inventory, state }: Deliverer, object: Labelled): boolean {
  if (isInInventory(inventory, object)) return true;
  // A Kustomization writes no inventory when an apply fails, but names what was refused.
  if (state.cause !== 'ReconciliationFailed') return false;
  const [refused] = mentionsIn(state.message ?? '');
  return refused?.start === 0 && isSameObject(refused, object);
}

/**
 * A HelmRelease has no inventory before Flux 2.8, and neither kind has one until its first
 * apply is over. Whoever can label objects in the namespace that it deploys to may see it.
 */
function deploysBeside(deliverer: Deliverer, { namespace }: Labelled): boolean {
  if (deliverer.inventory || deliverer.targetNamespace !== namespace)
    return false;
  return deliverer.kind === 'HelmRelease' || !deliverer.lastAppliedRevision;
}

/**
 * A parent that has applied a revision, but keeps no inventory, cannot deny a label.
 * Capstan then follows it as `flux trace` does, though never from a workload.
 */
const isParentWithoutInventory = (parent: Deliverer, { group }: Labelled) =>
  parent.kind === 'Kustomization' &&
  parent.lastAppliedRevision !== undefined &&
  !parent.inventory &&
  Object.values(DELIVERER_KINDS).some(it => it.group === group);

/**
 * The object that applied this one: its labels name it, and it confirms them.
 * That object is the last that is read, if `isListed`.
 */
export function findDeliverer(
  object: Labelled,
  objects: Pick<ObjectReader, 'get'>,
  hubs: Hub[],
): Found | undefined {
  let likely: Found | undefined;
  for (const { kind, namespace, name } of marksOf(object))
    for (const cluster of clustersDeployingTo(
      object.cluster,
      namespace,
      hubs,
    )) {
      const deliverer = objects.get(kind, { cluster, namespace, name });
      const held = deliverer && { kind, cluster, object: deliverer };
      if (!held || destinationOf(held, hubs) !== object.cluster) continue;
      if (lists(deliverer, object)) return { ...held, isListed: true };
      if (
        deploysBeside(deliverer, object) ||
        isParentWithoutInventory(deliverer, object)
      )
        likely ??= { ...held, isListed: false };
    }
  return likely;
}

/**
 * A HelmRelease's inventory is that of its last release, even a failed one. So it lacks what
 * a running upgrade has added, and what a failed one meant to remove. The namespace then
 * speaks for the labels, as if there were no inventory.
 */
export function findUnsettledRelease(
  workload: Labelled,
  objects: Pick<ObjectReader, 'get'>,
  hubs: Hub[],
): (Found & { object: HelmRelease }) | undefined {
  const mark = marksOf(workload).find(it => it.kind === helmReleaseKind);
  if (!mark) return undefined;
  const { kind, namespace, name } = mark;
  for (const cluster of clustersDeployingTo(
    workload.cluster,
    namespace,
    hubs,
  )) {
    const object = objects.get(helmReleaseKind, { cluster, namespace, name });
    if (
      object?.targetNamespace === workload.namespace &&
      (object.releasing || object.releases[0]?.status === 'failed') &&
      destinationOf({ cluster, object }, hubs) === workload.cluster
    )
      return { kind, cluster, object, isListed: false };
  }
  return undefined;
}

/**
 * The object whose inventory has a custom resource. No label can confirm that, since the
 * resource is not watched, so it must be where no other team can have made it.
 */
function findByInventory(
  resource: Required<ObjectRef>,
  objects: Pick<ObjectReader, 'find'>,
  hubs: Hub[],
): Found | undefined {
  const claimants = Object.values(DELIVERER_KINDS)
    .flatMap(kind =>
      objects
        .find(kind, inventoryId(resource))
        .map(held => ({ ...held, kind, isListed: true })),
    )
    .filter(
      it =>
        destinationOf(it, hubs) === resource.cluster &&
        (it.object.kubeConfig ||
          [resource.namespace, FLUX_NAMESPACE].includes(it.object.namespace)),
    );
  return claimants.length === 1 ? claimants[0] : undefined;
}

/** As `findDeliverer`, but climbs to the workload's owners if it has to, as `flux trace` does. */
export function findThroughOwners(
  workload: ProviderWorkload,
  objects: Pick<ObjectReader, 'get' | 'find' | 'workload'>,
  hubs: Hub[],
): Found | undefined {
  let child = workload;
  for (let depth = 0; depth < MAX_OWNERS; depth++) {
    const found = findDeliverer(child, objects, hubs);
    const { controller, cluster, namespace, labels } = child;
    if (found || !controller) return found;
    const owner = objects.workload(controller);
    if (owner) {
      if (owner.uid !== controller.uid) return undefined;
      child = owner;
      continue;
    }
    if (!isOperatorsGroup(controller.group)) return undefined;
    // Many operators copy their resource's labels to what they make.
    const resource = { ...controller, cluster, namespace, labels };
    return (
      findDeliverer(resource, objects, hubs) ??
      findByInventory(resource, objects, hubs)
    );
  }
  return undefined;
}
