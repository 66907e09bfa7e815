import type {
  Dependent,
  CapstanConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';

/** Fewer entities than this can be lost at once without a hold. */
const FLOOR = 5;
/** Losses that are no further apart than this count as one event, called a run. */
const RUN_GAP_MS = 15_000;
/** How long entities that were removed in a run still count towards its size. */
const RUN_MEMORY_MS = 60_000;

export interface Hold {
  since: number;
  until: number;
  reason: string;
}

export type HoldEnding = 'returned' | 'expired' | 'confirmed';

/** What is stored for the next leader. Keys in their grace are left out: their grace starts again. */
export interface RemovalRecord {
  hold?: Hold;
  /** Set from when the cluster turns out to be another one until all of it has been read. */
  replaced?: { at: number; reason: string };
  held: string[];
  /** The keys that an ended hold has let go. They must not start another hold. */
  released: string[];
}

export interface ClusterFacts {
  now: number;
  dependents(): Required<Dependent>[];
  /** False while `dependents` may be incomplete. */
  knowsAllDependents: boolean;
  /** False while it cannot be told which cluster answers. */
  isIdentified: boolean;
  /** Whether every kind of workload has been read. */
  isRead: boolean;
  /** Whether a kind of workload is stale, so that more losses may be about to show. */
  isCatchingUp: boolean;
  /** When a source last became current. What it lacks may have gone long before. */
  listedAt: number;
}

export interface HoldListener {
  onHold(hold: Hold): void;
  onEnd(ending: HoldEnding): void;
}

const isMost = (size: number, left: number) =>
  size - left >= FLOOR && left < size / 2;

function sizeOf(dependents: Required<Dependent>[]) {
  const count = (...roles: Dependent['role'][]) =>
    new Set(
      dependents.filter(it => roles.includes(it.role)).map(it => it.entityRef),
    ).size;
  return { all: count('workload', 'resource'), workloads: count('workload') };
}

/**
 * Decides when what one cluster lacks may be forgotten: after a grace or, if
 * too much went at once, after a hold.
 */
export class MissingObjects {
  #hold?: Hold;
  #replaced?: RemovalRecord['replaced'];
  /** When this leader first missed each key. */
  readonly #missedAt = new Map<string, number>();
  /** Each missing key is in one of these three sets. */
  readonly #waiting = new Set<string>();
  readonly #held: Set<string>;
  readonly #released: Set<string>;
  /** The keys that went missing since the last step. */
  readonly #unjudged = new Set<string>();
  readonly #due = new Set<string>();
  /** The keys that arrived after the hold or replacement began. Their deletion is not held. */
  readonly #arrived = new Set<string>();
  /** How many entities the cluster had at times in the present run. */
  #sizes: { at: number; all: number; workloads: number }[] = [];
  #lastHeldAt = -Infinity;
  #mustJudge = true;
  #revision = 0;

  constructor(
    private readonly settings: CapstanConfig['removal'],
    private readonly listener: HoldListener,
    record?: RemovalRecord,
  ) {
    this.#hold = record?.hold;
    this.#replaced = record?.replaced;
    this.#held = new Set(record?.held);
    this.#released = new Set(record?.released);
  }

  get hold(): Hold | undefined {
    return this.#hold;
  }

  /** Changes whenever `record` does. */
  get revision(): number {
    return this.#revision;
  }

  get isIdle(): boolean {
    const missing = this.#waiting.size + this.#released.size;
    return missing === 0 && !this.#hold && !this.#replaced;
  }

  record(): RemovalRecord {
    return {
      hold: this.#hold,
      replaced: this.#replaced,
      held: [...this.#held],
      released: [...this.#released],
    };
  }

  isHeld(key: string): boolean {
    return this.#held.has(key);
  }

  isDue(key: string): boolean {
    return this.#due.has(key);
  }

  miss(key: string, now: number): void {
    if (!this.#missedAt.has(key)) this.#missedAt.set(key, now);
    if (this.#isMissing(key)) return;
    this.#waiting.add(key);
    this.#unjudged.add(key);
    this.#mustJudge = true;
  }

  find(key: string, isNew = false): void {
    const hasArrived = isNew || this.#isMissing(key);
    if (hasArrived && (this.#hold || this.#replaced)) this.#arrived.add(key);
    this.forget(key);
  }

  forget(key: string): void {
    this.#missedAt.delete(key);
    this.#waiting.delete(key);
    this.#unjudged.delete(key);
    this.#due.delete(key);
    if (this.#released.delete(key)) this.#revision++;
    if (!this.#held.delete(key)) return;
    this.#revision++;
    this.#mustJudge = true;
  }

  /** Records that the cluster is not the one that the stored objects came from. */
  replace(reason: string, now: number): void {
    this.#replaced = { at: now, reason };
    this.#arrived.clear();
    this.#mustJudge = true;
    this.#revision++;
  }

  /** Ends the hold, so that its keys can be removed. */
  confirm(): void {
    if (this.#hold) this.#release('confirmed');
  }

  /** Returns whether anything has become due. */
  step(facts: ClusterFacts): boolean {
    if (this.#hold && facts.now >= this.#hold.until) this.#release('expired');
    if (this.#mustJudge) this.#judge(facts);
    this.#endReplacement(facts);
    if (!this.#hold && !this.#replaced) this.#arrived.clear();
    if (this.#waiting.size === 0) this.#sizes = [];
    return this.#markDue(facts);
  }

  #isMissing(key: string): boolean {
    return (
      this.#waiting.has(key) || this.#held.has(key) || this.#released.has(key)
    );
  }

  #judge(facts: ClusterFacts): void {
    const { now } = facts;
    const isOld = (key: string) => !this.#arrived.has(key);
    const fresh = [...this.#unjudged].filter(isOld);
    this.#unjudged.clear();
    this.#mustJudge = false;
    const isBurstOfLosses =
      this.#waiting.size >= FLOOR || this.#sizes.length > 0;
    if (!this.#hold && !this.#replaced && !isBurstOfLosses) return;

    const dependents = facts.dependents();
    const inUse = new Set(dependents.map(({ key }) => key));
    const suspects = [...this.#waiting].filter(isOld);
    const replaced = this.#replaced;
    // A hold covers one event, so that it delays no team's later deletions.
    const joinsSince = (at: number) => this.#hold && now - at < RUN_GAP_MS;
    if (replaced && suspects.some(key => inUse.has(key))) {
      if (!this.#hold || this.#hold.since < replaced.at)
        this.#begin(replaced.reason, now);
      this.#keep(suspects, now);
    }
    const isYoung = this.#hold && now - this.#hold.since < RUN_MEMORY_MS;
    if (isYoung && joinsSince(this.#lastHeldAt)) this.#keep(fresh, now);
    if (isBurstOfLosses && this.#hasLostMost(dependents, now)) {
      this.#begin('The cluster lost most of its entities at once', now);
      this.#keep([...this.#waiting], now);
    }
    if (joinsSince(facts.listedAt)) this.#keep(fresh, now);

    const keepsEntities = facts.knowsAllDependents
      ? [...this.#held].some(key => inUse.has(key))
      : this.#held.size > 0;
    if (this.#hold && !keepsEntities) {
      // What is left gets a new grace: a Namespace may be only a moment behind its workloads.
      for (const key of this.#held) {
        this.#waiting.add(key);
        this.#missedAt.set(key, now);
      }
      this.#end('returned');
    }
  }

  #hasLostMost(dependents: Required<Dependent>[], now: number): boolean {
    const counted = dependents.filter(
      ({ key }) => !this.#held.has(key) && !this.#released.has(key),
    );
    const left = sizeOf(counted.filter(({ key }) => !this.#waiting.has(key)));
    this.#sizes = this.#sizes.filter(({ at }) => now - at < RUN_MEMORY_MS);
    this.#sizes.push({ at: now, ...sizeOf(counted) });
    // Hundreds of CRDs that stay must not outweigh the loss of every workload.
    return this.#sizes.some(
      ({ all, workloads }) =>
        isMost(all, left.all) || isMost(workloads, left.workloads),
    );
  }

  #begin(reason: string, now: number): void {
    const until = now + this.settings.holdSeconds * 1000;
    this.#hold = { since: now, until, reason };
    this.#sizes = [];
    this.#revision++;
    this.listener.onHold(this.#hold);
  }

  #keep(keys: string[], now: number): void {
    for (const key of keys) {
      this.#waiting.delete(key);
      this.#due.delete(key);
      this.#held.add(key);
      this.#lastHeldAt = now;
      this.#revision++;
    }
  }

  #release(ending: HoldEnding): void {
    for (const key of this.#held) this.#released.add(key);
    this.#replaced = undefined;
    this.#end(ending);
  }

  #end(ending: HoldEnding): void {
    this.#held.clear();
    this.#hold = undefined;
    this.#revision++;
    this.listener.onEnd(ending);
  }

  #endReplacement({ now, isRead, listedAt }: ClusterFacts): void {
    if (!this.#replaced) return;
    const { at } = this.#replaced;
    const isOver = isRead && now - Math.max(at, listedAt) >= RUN_GAP_MS;
    if (!isOver && now - at < this.settings.holdSeconds * 1000) return;
    this.#replaced = undefined;
    this.#revision++;
  }

  #markDue({ now, isIdentified, isCatchingUp }: ClusterFacts): boolean {
    const before = new Set(this.#due);
    this.#due.clear();
    if (!isIdentified) return false;
    const hasWaited = (key: string, ms: number) =>
      now - (this.#missedAt.get(key) ?? now) >= ms;
    const graceMs = this.settings.graceSeconds * 1000;
    for (const key of this.#released)
      if (hasWaited(key, graceMs)) this.#due.add(key);
    // Watches return one by one, and the first may show only a small part of a loss.
    const waitMs = isCatchingUp ? RUN_MEMORY_MS : graceMs;
    for (const key of this.#waiting) {
      const mayBeReplaced = this.#replaced && !this.#arrived.has(key);
      if (!mayBeReplaced && hasWaited(key, waitMs)) this.#due.add(key);
    }
    return [...this.#due].some(key => !before.has(key));
  }
}
