import type { StatusUpdate } from '@capstan-gitops/core/microfrontends';

const FIRST_DELAY_MS = 250;
const MAX_RETRY_MS = 15_000;
/** How often a status is rewritten without delay, before another controller is suspected. */
const FREE_REWRITES = 3;
const MAX_REWRITE_DELAY_MS = 60_000;
const FORGET_MS = 2 * MAX_REWRITE_DELAY_MS;

interface Written {
  digest: string;
  /** The versions for which writing this status again can change nothing. */
  versions: (string | undefined)[];
  rewrites: number;
  at: number;
}

const delayAfter = (count: number, maxMs: number) =>
  Math.min(FIRST_DELAY_MS * 2 ** (count - 1), maxMs);

/** What a failure holds up: the object, its kind in its namespace, or the cluster. */
function scopesOf({ kind, object }: StatusUpdate) {
  return {
    object: object.uid,
    rights: `${kind}/${object.namespace}`,
    cluster: '',
  };
}

/** Remembers one cluster's writes, so that none is repeated in vain or too soon. */
export class WriteHistory {
  readonly #written = new Map<string, Written>();
  readonly #pauses = new Map<string, { failures: number; until: number }>();

  constructor(private readonly now = () => performance.now()) {}

  /** How long the update must wait. Infinity: until the mirror shows another version. */
  waitMs(update: StatusUpdate): number {
    const last = this.#lastOf(update);
    if (last?.versions.includes(update.object.resourceVersion)) return Infinity;
    const excess = (last?.rewrites ?? 0) - FREE_REWRITES + 1;
    const times = Object.values(scopesOf(update)).map(
      scope => this.#pauses.get(scope)?.until ?? 0,
    );
    if (last && excess > 0)
      times.push(last.at + delayAfter(excess, MAX_REWRITE_DELAY_MS));
    return Math.max(Math.max(...times) - this.now(), 0);
  }

  /** Returns true when it first seems that something else keeps changing the status. */
  noteWritten(update: StatusUpdate, newVersion: string | undefined): boolean {
    const { uid, resourceVersion } = update.object;
    const last = this.#lastOf(update);
    const at = this.now();
    const rewrites = last && at - last.at < FORGET_MS ? last.rewrites + 1 : 0;
    const versions = [resourceVersion, newVersion];
    this.#written.set(uid, { digest: update.digest, versions, rewrites, at });
    for (const scope of Object.values(scopesOf(update)))
      this.#pauses.delete(scope);
    return rewrites === FREE_REWRITES;
  }

  /** Returns whether the failure is the first of its run. */
  noteFailure(update: StatusUpdate, httpStatus: number | undefined): boolean {
    const scopes = scopesOf(update);
    let scope = scopes.cluster;
    if (httpStatus === 403) scope = scopes.rights;
    if ([400, 404, 409, 413, 422].includes(httpStatus ?? 0))
      scope = scopes.object;
    const pause = this.#pauses.get(scope);
    // The writes of one batch fail together, and count once.
    if (pause && pause.until > this.now()) return false;
    const failures = (pause?.failures ?? 0) + 1;
    const until = this.now() + delayAfter(failures, MAX_RETRY_MS);
    this.#pauses.set(scope, { failures, until });
    return failures === 1;
  }

  /** Drops what is old and concerns none of the updates that are still due. */
  prune(due: StatusUpdate[]): void {
    const uids = new Set(due.map(({ object }) => object.uid));
    const horizon = this.now() - FORGET_MS;
    for (const [uid, { at }] of this.#written)
      if (at < horizon && !uids.has(uid)) this.#written.delete(uid);
    for (const [scope, { until }] of this.#pauses)
      if (until < horizon) this.#pauses.delete(scope);
  }

  #lastOf({ object, digest }: StatusUpdate): Written | undefined {
    const last = this.#written.get(object.uid);
    return last?.digest === digest ? last : undefined;
  }
}
