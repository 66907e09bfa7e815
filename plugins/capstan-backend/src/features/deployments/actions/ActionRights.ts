import { InputError, NotAllowedError } from '@backstage/errors';
import {
  capstanRolloutActPermission,
  isCurrent,
  type ActionOffer,
  type ObjectRef,
  type OfferedActions,
  type Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  ProviderKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { OwnerRights, type Actor } from '../../../ownership/OwnerRights';
import type { SharedServices } from '../../../services/SharedServices';
import type { Placed } from '../../../workloads/WorkloadIndex';
import type { ProviderRegistry } from '../ProviderRegistry';
import type { ActionSubject } from '../status/ProviderHost';
import { Reach } from './Reach';

const SETTINGS = 'capstan.rollouts.actions';

const ALLOW_KEYS = {
  rollout: 'allow',
  workload: 'allowWorkload',
  delivery: 'allowDelivery',
} as const;

/** Decides who may act on a workload, a rollout or a delivery, both for the buttons and for the route. */
export class ActionRights extends OwnerRights {
  constructor(
    private readonly shared: SharedServices,
    private readonly settings: CapstanConfig['rollouts']['actions'],
    private readonly providers: ProviderRegistry,
  ) {
    super(shared, capstanRolloutActPermission);
    const known = providers.delivery.flatMap(({ id, actions }) =>
      (actions?.names ?? []).map(name => `${id}/${name}`),
    );
    const unknown = settings.allowDelivery.find(it => !known.includes(it));
    if (unknown)
      throw new InputError(
        `${SETTINGS}.allowDelivery names ${unknown}, which no provider has. These exist: ${known.join(', ') || 'none'}.`,
      );
  }

  /** Refuses an action that the configuration allows for no provider. */
  requireAllowed(part: ActionSubject['part'], action: string): void {
    if (!this.settings.enabled)
      throw new NotAllowedError(
        `Actions are switched off; see ${SETTINGS}.enabled.`,
      );
    const key = ALLOW_KEYS[part];
    const names: string[] = this.settings[key];
    if (!names.some(it => it === action || it.endsWith(`/${action}`)))
      throw new NotAllowedError(
        `The action ${action} is not in ${SETTINGS}.${key}.`,
      );
  }

  /** Those of a provider's actions that the configuration allows. */
  allowed({ part, host: { provider } }: ActionSubject): string[] {
    const names = (this.settings.enabled && provider.actions?.names) || [];
    const allowed: string[] = this.settings[ALLOW_KEYS[part]];
    const prefix = part === 'delivery' ? `${provider.id}/` : '';
    return names.filter(name => allowed.includes(`${prefix}${name}`));
  }

  /**
   * Why the actor may not change the other objects that an action reaches.
   *
   * @param placements - All of the entity's.
   */
  async refusalToReach(
    actor: Actor,
    placements: Placed[],
    subject: ActionSubject,
    action: string,
  ): Promise<string | undefined> {
    const { ownershipRefs } = actor;
    const { host, target } = subject;
    if (!ownershipRefs || !host.provider.actions?.affected) return undefined;
    const affected = host.attempt(() => affectedBy(subject, action));
    if (!affected) return host.failureIn(target.cluster).reason;
    const { name } = target.object;
    const { title } = host.provider;
    if ('unknown' in affected)
      return `What acting on ${name} would change is not known. ${affected.unknown} Do it in ${title}.`;
    const otherTool = this.#otherToolIn(affected, host.provider.id);
    if (otherTool)
      return `${name} holds objects of ${otherTool}, which can reach any team. Do it in ${title}.`;
    const own = placements
      .filter(it => it.workload && !this.refusal(actor, it, 'workload'))
      .map(it => it.object);
    const reach = new Reach(this.shared, { ...actor, ownershipRefs }, own);
    const what = await reach.refusal(affected);
    return (
      what &&
      `Acting on all of ${name} would also change ${what}. Do it in ${title}, or ask someone who may.`
    );
  }

  /** A provider knows how far its own objects reach, but not those of another delivery tool. */
  #otherToolIn(objects: Required<ObjectRef>[], ownId: string) {
    const isHeld = ({ group, kind, optional }: ProviderKind) =>
      optional &&
      objects.some(
        it =>
          it.group === group &&
          it.kind === kind &&
          !this.shared.graph.refTo(it),
      );
    return this.providers.delivery.find(
      ({ id, kinds }) => id !== ownId && kinds?.some(isHeld),
    )?.title;
  }

  /** Puts the actions that the actor may take now on the subject's part of a placement. */
  async addOffers(
    actor: Actor,
    placements: Placed[],
    placed: Placed,
    subject: ActionSubject,
    placement: Placement,
  ): Promise<void> {
    const { part, host, source, target } = subject;
    const allowed = this.allowed(subject);
    if (allowed.length === 0) return;
    const isUnread = placement.stale || !source || !isCurrent(source);
    const refusal =
      this.refusal(actor, placed, part) ??
      (isUnread &&
        `${(placement.stale ? placement : target).cluster} cannot be read now.`);
    const available = host.attempt(() => availableOn(subject, allowed));
    if (!available) {
      (placement.gaps ??= []).push(host.failureIn(target.cluster));
      return;
    }

    const { version, applicable, obstacles } = available;
    const reasons = new Set(refusal && applicable.length ? [] : obstacles);
    const offers: ActionOffer[] = [];
    for (const offer of applicable) {
      const reason =
        refusal ||
        (await this.refusalToReach(actor, placements, subject, offer.name));
      if (reason) reasons.add(reason);
      else offers.push(offer);
    }
    const offered: OfferedActions = {
      offers,
      actionsWithheld: [...reasons].join(' ') || undefined,
      resourceVersion: version,
    };
    if (part === 'workload') placement.actions = offered;
    else {
      const actions = offers.map(({ name }) => name);
      Object.assign(
        placement[part]!,
        offered,
        part === 'rollout' && { actions },
      );
    }
  }
}

function affectedBy(
  { host, reads, target }: ActionSubject,
  action: string,
): Required<ObjectRef>[] | { unknown: string } {
  const { objects, read, searched } = reads.readerFor(host);
  const { actions } = host.provider;
  const affected = actions!.affected!({ ...target, objects }, action);
  if ([...read, ...searched].some(it => !it || !isCurrent(it)))
    return { unknown: 'Some of what it holds cannot be read now.' };
  if ('unknown' in affected) return affected;
  const { cluster } = target.workload;
  return affected.map(it => ({ ...it, cluster: it.cluster ?? cluster }));
}

function availableOn({ host, target }: ActionSubject, allowed: string[]) {
  const actions = host.provider.actions!;
  const { offers, obstacles = [] } = actions.available(target);
  return {
    version:
      actions.versionOf?.(target.object) ?? target.object.resourceVersion,
    applicable: offers.filter(({ name }) => allowed.includes(name)),
    obstacles: obstacles
      .filter(({ action }) => allowed.includes(action))
      .map(({ reason }) => reason),
  };
}
