/** Fewer entities than this can be lost at once without a hold. */
const FLOOR = 5;
/** Losses that are no further apart than this are one event. */
const RUN_GAP_MS = 15_000;
/** How long entities that were removed in a run still count towards its size. */
const RUN_MEMORY_MS = 60_000;

/** That a stored thing has a part in an entity. */
export interface Bearing {
  key: string;
  entityRef: string;
  /** An entity stays without a `detail`, such as a relation. */
  role: 'workload' | 'resource' | 'detail';
}

export interface Hold {
  since: number;
  until: number;
  reason: string;
}

export type Ending = 'returned' | 'expired' | 'confirmed';

/** What outlives a writer. Its successor finds anew what was only in its grace. */
export interface LossRecord {
  hold?: Hold;
  /** Set from when the cluster turns out to be another one until all of it has been read. */
  replaced?: { at: number; reason: string };
  held: string[];
  /** What a hold has let go, and must not start another. */
  released: string[];
}

export interface ClusterFacts {
  now: number;
  bearings(): Bearing[];
  /** False while it cannot be told which cluster answers. */
  isIdentified: boolean;
  /** Whether every kind of workload has been read. */
  isRead: boolean;
  /** Whether a kind of workload is stale, so that more losses may be about to show. */
  isCatchingUp: boolean;
  /** When a source last became current. What it lacks may have gone long before. */
  listedAt: number;
}

export interface LossSettings {
  graceMs: number;
  holdMs: number;
}

export interface LossListener {
  onHold(hold: Hold): void;
  onEnd(ending: Ending): void;
}

const isMost = (size: number, left: number) =>
  size - left >= FLOOR && left < size / 2;

function sizeOf(bearings: Bearing[]) {
  const count = (...roles: Bearing['role'][]) =>
    new Set(
      bearings.filter(it => roles.includes(it.role)).map(it => it.entityRef),
    ).size;
  return { all: count('workload', 'resource'), workloads: count('workload') };
}

/**
 * Decides when what one cluster lacks may be forgotten: after a grace or, if
 * too much went at once, after a hold.
 */
export class ClusterLosses {
  #hold?: Hold;
  #replaced?: LossRecord['replaced'];
  /** Since when this writer has missed each. */
  readonly #missedAt = new Map<string, number>();
  /** What is missing is in one of these three. */
  readonly #waiting = new Set<string>();
  readonly #held: Set<string>;
  readonly #released: Set<string>;
  /** What has gone missing since the last step. */
  readonly #unjudged = new Set<string>();
  readonly #due = new Set<string>();
  /** What has arrived since the trouble began. To delete it is an ordinary act. */
  readonly #arrived = new Set<string>();
  /** How many entities the cluster had at times in the present run. */
  #sizes: { at: number; all: number; workloads: number }[] = [];
  #lastHeldAt = -Infinity;
  #mustJudge = true;
  #revision = 0;

  constructor(
    private readonly settings: LossSettings,
    private readonly listener: LossListener,
    record?: LossRecord,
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

  record(): LossRecord {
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

  /** The cluster is not the one that the stored things came from. */
  replace(reason: string, now: number): void {
    this.#replaced = { at: now, reason };
    this.#arrived.clear();
    this.#mustJudge = true;
    this.#revision++;
  }

  /** Lets go of what the hold keeps. */
  confirm(): void {
    if (this.#hold) this.#release('confirmed');
  }

  /** Returns whether anything has become due. */
  step(facts: ClusterFacts): boolean {
    if (this.#hold && facts.now >= this.#hold.until) this.#release('expired');
    if (this.#mustJudge) this.#judge(facts);
    this.#endSuspicion(facts);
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
    const isInRun = this.#waiting.size >= FLOOR || this.#sizes.length > 0;
    if (!this.#hold && !this.#replaced && !isInRun) return;

    const bearings = facts.bearings();
    const borne = new Set(bearings.map(({ key }) => key));
    const suspects = [...this.#waiting].filter(isOld);
    const replaced = this.#replaced;
    // A hold covers one event, so that it delays no team's later deletions.
    const joinsSince = (at: number) => this.#hold && now - at < RUN_GAP_MS;
    if (replaced && suspects.some(key => borne.has(key))) {
      if (!this.#hold || this.#hold.since < replaced.at)
        this.#begin(replaced.reason, now);
      this.#keep(suspects, now);
    }
    const isYoung = this.#hold && now - this.#hold.since < RUN_MEMORY_MS;
    if (isYoung && joinsSince(this.#lastHeldAt)) this.#keep(fresh, now);
    if (isInRun && this.#hasLostMost(bearings, now)) {
      this.#begin('The cluster lost most of its entities at once', now);
      this.#keep([...this.#waiting], now);
    }
    if (joinsSince(facts.listedAt)) this.#keep(fresh, now);

    if (this.#hold && ![...this.#held].some(key => borne.has(key))) {
      // Such as a Namespace, which may be only a moment behind its workloads.
      for (const key of this.#held) {
        this.#waiting.add(key);
        this.#missedAt.set(key, now);
      }
      this.#end('returned');
    }
  }

  #hasLostMost(bearings: Bearing[], now: number): boolean {
    const counted = bearings.filter(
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
    this.#hold = { since: now, until: now + this.settings.holdMs, reason };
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

  #release(ending: Ending): void {
    for (const key of this.#held) this.#released.add(key);
    this.#replaced = undefined;
    this.#end(ending);
  }

  #end(ending: Ending): void {
    this.#held.clear();
    this.#hold = undefined;
    this.#revision++;
    this.listener.onEnd(ending);
  }

  #endSuspicion({ now, isRead, listedAt }: ClusterFacts): void {
    if (!this.#replaced) return;
    const { at } = this.#replaced;
    const isOver = isRead && now - Math.max(at, listedAt) >= RUN_GAP_MS;
    if (!isOver && now - at < this.settings.holdMs) return;
    this.#replaced = undefined;
    this.#revision++;
  }

  #markDue({ now, isIdentified, isCatchingUp }: ClusterFacts): boolean {
    const before = new Set(this.#due);
    this.#due.clear();
    if (!isIdentified) return false;
    const hasWaited = (key: string, ms: number) =>
      now - (this.#missedAt.get(key) ?? now) >= ms;
    const { graceMs } = this.settings;
    for (const key of this.#released)
      if (hasWaited(key, graceMs)) this.#due.add(key);
    // Watches return one by one, and the first may show only a small part of a loss.
    const waitMs = isCatchingUp ? RUN_MEMORY_MS : graceMs;
    for (const key of this.#waiting) {
      const isSuspect = this.#replaced && !this.#arrived.has(key);
      if (!isSuspect && hasWaited(key, waitMs)) this.#due.add(key);
    }
    return [...this.#due].some(key => !before.has(key));
  }
}
