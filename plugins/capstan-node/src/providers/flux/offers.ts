import type { ActionOffer } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ActionTarget,
  AvailableActions,
} from '../../extensions/providerApi';
import { findDeliverer } from './findDeliverer';
import type { Hub } from './hubs';
import { entriesIn, inventoryId, isInInventory } from './inventory';
import { DELIVERER_KINDS } from './kinds';
import type { Deliverer } from './model';
import { delivererKindOf } from './reach';
import { needsReset, sourcesToFetch } from './reconcile';

export const FLUX_ACTIONS = ['reconcile', 'suspend', 'resume'] as const;

export type FluxAction = (typeof FLUX_ACTIONS)[number];

type Target = ActionTarget<Deliverer>;

/** How many objects a confirmation names. */
const MAX_NAMED = 20;

const sentences = (...parts: (string | false | undefined)[]) =>
  parts.filter(Boolean).join(' ');

const appliesDeliverers = (object: Deliverer) =>
  entriesIn(object.inventory).some(delivererKindOf);

/** Only someone with the right to all of these gets the offer that names them. */
function holdings({ object, workload }: Target): string {
  const own = inventoryId(workload);
  const others = entriesIn(object.inventory).filter(
    it => inventoryId(it) !== own,
  );
  if (others.length === 0) return 'It holds nothing but this workload.';
  const names = others
    .slice(0, MAX_NAMED)
    .map(({ kind, namespace, name }) =>
      namespace && namespace !== workload.namespace
        ? `${kind} ${namespace}/${name}`
        : `${kind} ${name}`,
    );
  const more = others.length - names.length;
  return `It also holds ${names.join(', ')}${more > 0 ? ` and ${more} more` : ''}.`;
}

function whatARunDoes(object: Deliverer): string {
  const { kind, name } = object;
  if (kind === 'HelmRelease')
    return sentences(
      `upgrades ${name} if its chart or values have changed.`,
      // Resuming changes the generation, at which Flux forgets the failures.
      object.isSuspended && 'It also tries a failed release again.',
      'If it corrects drift, it undoes changes made by hand.',
    );
  return sentences(
    `applies all of ${name}, which undoes changes made by hand.`,
    'If it prunes, it deletes what the source no longer defines.',
    appliesDeliverers(object) &&
      'Its Kustomizations and HelmReleases act on any change to them.',
  );
}

function reconcileOffer(target: Target): ActionOffer<FluxAction> {
  const { object } = target;
  const fetched = sourcesToFetch(target)
    .map(({ kind, namespace, name }) => `the ${kind} ${namespace}/${name}`)
    .join(' and ');
  const isRetry = needsReset(object);
  const run = isRetry
    ? `forgets the failures of ${object.name}, and tries the release again.`
    : whatARunDoes(object);
  return {
    name: 'reconcile',
    label: isRetry ? 'Reconcile and retry' : 'Reconcile',
    effect: sentences(
      fetched
        ? `Flux fetches ${fetched}. Then it ${run}`
        : `Flux ${run} It uses what its source has now, which is not fetched first.`,
      holdings(target),
      fetched &&
        'Whatever else uses that source gets what is new now, and not at the next interval.',
    ),
    accepted: 'Reconcile requested',
    tone: isRetry ? 'primary' : undefined,
  };
}

function toggleOffer(
  target: Target,
  parent: Deliverer | undefined,
): ActionOffer<FluxAction> {
  const { object } = target;
  const { kind, name } = object;
  const reach = sentences(
    holdings(target),
    parent
      ? `The ${parent.kind} ${parent.name} applies ${name}, and undoes this if Git sets spec.suspend.`
      : `If Git sets spec.suspend of ${name}, whatever applies it undoes this.`,
  );
  if (object.isSuspended)
    return {
      name: 'resume',
      label: 'Resume',
      effect: `Flux catches up at once: it ${whatARunDoes(object)} ${reach}`,
      accepted: 'Resumed',
      tone: 'primary',
    };
  return {
    name: 'suspend',
    label: 'Suspend',
    effect: sentences(
      `Flux applies no change to what ${name} holds until it is resumed, but finishes a run that has begun.`,
      appliesDeliverers(object) &&
        'Its Kustomizations and HelmReleases are not suspended.',
      `${kind}s that depend on it may have to wait.`,
      reach,
    ),
    accepted: 'Suspended',
  };
}

function obstacleToAll({ object, workload }: Target): string | undefined {
  const { kind, inventory, isDeleting } = object;
  // Suspending it now would leave behind what it is about to delete.
  if (isDeleting) return `The ${kind} is being deleted.`;
  if (!inventory)
    return `The ${kind} keeps no inventory, so what an action would change is not known.${kind === 'HelmRelease' ? ' It gets one at its first upgrade under Flux 2.8 or later.' : ''}`;
  // Anyone can write the labels and owner references that lead here.
  return isInInventory(inventory, workload)
    ? undefined
    : `The ${kind}'s inventory does not list this workload, so act on it in Flux.`;
}

/** What can be done to a Kustomization or HelmRelease now, in words for the page of one of its workloads. */
export function offersOn(
  target: Target,
  hubs: Hub[],
): AvailableActions<FluxAction> {
  const { cluster, object, objects } = target;
  const reason = obstacleToAll(target);
  if (reason)
    return {
      offers: [],
      obstacles: FLUX_ACTIONS.map(action => ({ action, reason })),
    };

  const available: Required<AvailableActions<FluxAction>> = {
    offers: [],
    obstacles: [],
  };
  if (object.isSuspended)
    available.obstacles.push({
      action: 'reconcile',
      reason: `Flux does not reconcile a suspended ${object.kind}.`,
    });
  else available.offers.push(reconcileOffer(target));

  const { group } = DELIVERER_KINDS[object.kind];
  const found = findDeliverer({ ...object, cluster, group }, objects, hubs);
  const parent = found?.object;
  const toggle = toggleOffer(target, parent);
  // One that applies itself stops once it is suspended, but suspends itself again once resumed.
  const isAppliedAgain =
    parent?.uid === object.uid
      ? object.isSuspended
      : parent?.isSuspended === false;
  if (object.isSuspendInGit && isAppliedAgain)
    available.obstacles.push({
      action: toggle.name,
      reason: `Git sets spec.suspend of ${object.name}, so Flux would undo a ${toggle.name}. Change it in Git.`,
    });
  else available.offers.push(toggle);
  return available;
}
