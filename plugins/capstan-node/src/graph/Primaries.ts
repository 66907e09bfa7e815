import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  objectKey,
  SetMap,
  type Declaration,
  type Workload,
} from '@capstan-gitops/core';
import type { RolloutProvider } from '../extensions/rolloutProviders';
import type { ProviderErrors } from './ProviderErrors';
import type { Steering } from './types';

/** What a workload's name and owner reference say it is. */
interface Pair {
  primary: ObjectRef;
  target: ObjectRef;
  provider: RolloutProvider;
  ownerUid: string;
  /** Whether the two counted as one when that was last reported. */
  wasJoined?: boolean;
}

export interface PrimariesOptions {
  steering: Steering;
  errors: ProviderErrors;
  has(workload: ObjectRef): boolean;
  /** Two workloads have begun or ceased to count as one. */
  onRegroup(workloads: ObjectRef[]): void;
}

/** Pairs each primary, the copy that a rollout controller serves from, with its target. */
export class Primaries {
  readonly #providers: RolloutProvider[] = [];
  readonly #byPrimary = new Map<string, Pair>();
  readonly #byTarget = new SetMap<Pair>();

  constructor(private readonly options: PrimariesOptions) {}

  /** Returns whether it is new, and has primaries. */
  add(provider: RolloutProvider): boolean {
    const isKnown = this.#providers.some(it => it.id === provider.id);
    if (isKnown || !provider.targetOfPrimary) return false;
    this.#providers.push(provider);
    return true;
  }

  /** Notes a workload that came, changed or went. Returns whether `addTo` now answers otherwise. */
  update(object: ObjectRef, group: string, workload?: Workload): boolean {
    const after = this.#pairOf(object, group, workload);
    if (!after && this.#byPrimary.size === 0) return false;
    const key = objectKey(object);
    const before = this.#byPrimary.get(key);
    if (before) this.#byTarget.delete(objectKey(before.target), before);
    if (after) {
      this.#byPrimary.set(key, { ...after, wasJoined: before?.wasJoined });
      this.#byTarget.add(objectKey(after.target), this.#byPrimary.get(key)!);
    } else this.#byPrimary.delete(key);
    if (before?.wasJoined && !after)
      this.options.onRegroup([object, before.target]);
    this.review([object, after?.target ?? []].flat());
    return before?.target.name !== after?.target.name;
  }

  /** Reports the pairs that have joined or parted, among those of some targets or of all. */
  review(targets?: ObjectRef[]): void {
    if (this.#byPrimary.size === 0) return;
    const pairs =
      targets?.flatMap(it => [...this.#byTarget.values(objectKey(it))]) ??
      this.#byPrimary.values();
    for (const pair of pairs) {
      const isJoined = this.#joinedTo(pair.target) === pair;
      if (isJoined === Boolean(pair.wasJoined)) continue;
      pair.wasJoined = isJoined;
      this.options.onRegroup([pair.primary, pair.target]);
    }
  }

  /**
   * Marks a primary's declaration. That goes by the workload alone, so that the catalog
   * does not depend on when, or whether, steering objects are read.
   */
  addTo(object: ObjectRef, own: Declaration): Declaration {
    const pair = this.#claimedBy(object);
    return pair ? { ...own, primaryOf: pair.target.name } : own;
  }

  primaryOf(target: ObjectRef): ObjectRef | undefined {
    return this.#joinedTo(target)?.primary;
  }

  targetOf(primary: ObjectRef): ObjectRef | undefined {
    const pair = this.#claimedBy(primary);
    return pair && this.#joinedTo(pair.target) === pair
      ? pair.target
      : undefined;
  }

  #claimedBy(primary: ObjectRef): Pair | undefined {
    if (this.#byPrimary.size === 0) return undefined;
    return this.#byPrimary.get(objectKey(primary));
  }

  #joinedTo(target: ObjectRef): Pair | undefined {
    if (this.#byPrimary.size === 0) return undefined;
    const pairs = [...this.#byTarget.values(objectKey(target))];
    if (pairs.length === 0 || this.#claimedBy(target)) return undefined;
    if (!this.options.has(target)) return undefined;
    const steered = this.options.steering.of(target);
    if (!steered) return pairs.find(it => this.#isUnread(it));
    const uids = [steered.object, ...steered.rivals].map(it => it.uid);
    return pairs.find(it => uids.includes(it.ownerUid));
  }

  /** While the steering objects cannot be listed, the owner reference is all there is to go by. */
  #isUnread({ target, provider }: Pair): boolean {
    const { source } =
      this.options.steering
        .sourcesFor(target)
        .find(it => it.provider.id === provider.id) ?? {};
    return !source || (!source.listed && source.state !== 'not-installed');
  }

  #pairOf(
    primary: ObjectRef,
    group: string,
    workload?: Workload,
  ): Pair | undefined {
    const owner = workload?.controller;
    if (!owner || isKind(primary, 'Service')) return undefined;
    const provider = this.#providers.find(
      ({ steeringKind, steers }) =>
        steeringKind.kind === owner.kind &&
        steeringKind.group === owner.group &&
        steers.some(it => it.kind === primary.kind && it.group === group),
    );
    const name =
      provider &&
      this.options.errors.attempt(provider, () =>
        provider.targetOfPrimary!(primary.name),
      );
    if (!name || name === primary.name) return undefined;
    const target = { ...primary, name };
    return { primary, target, provider, ownerUid: owner.uid };
  }
}
