/** A read that takes longer gives up its turn, and goes on waiting beside the others. */
const TURN_MS = 1_000;
const TURNS_PER_TENANT = 6;
/** Above this many reads, only a tenant with none under way may begin one. */
const BUSY: Load = { turns: 12, reads: 128 };
const FULL: Load = { turns: 32, reads: 256 };

interface Load {
  turns: number;
  reads: number;
}

const IDLE: Load = { turns: 0, reads: 0 };

const reaches = (load: Load, limit: Load) =>
  load.turns >= limit.turns || load.reads >= limit.reads;

export interface Job {
  /** How the job's last run went. A slow job may well hang again. */
  pace: 'unknown' | 'quick' | 'slow';
  run(): Promise<void>;
}

/** The reads of one host. A tenant whose files hang uses up only its own turns. */
export class HostQueue {
  /** The jobs of each tenant. The tenant that has waited longest for a turn comes first. */
  readonly #waiting = new Map<string, Set<Job>>();
  readonly #tenantsOf = new Map<Job, Set<string>>();
  readonly #loads = new Map<string, Load>();
  readonly #total = { ...IDLE };

  constructor(private readonly onIdle: () => void) {}

  /** A job runs once, in the turn of whichever of its tenants comes first. */
  add(job: Job, tenants: Iterable<string>): void {
    const all = new Set([...(this.#tenantsOf.get(job) ?? []), ...tenants]);
    this.#tenantsOf.set(job, all);
    for (const tenant of all) {
      const jobs = this.#waiting.get(tenant) ?? new Set();
      this.#waiting.set(tenant, jobs.add(job));
    }
    this.#advance();
  }

  remove(job: Job): void {
    for (const tenant of this.#tenantsOf.get(job) ?? []) {
      const jobs = this.#waiting.get(tenant)!;
      jobs.delete(job);
      if (jobs.size === 0) this.#waiting.delete(tenant);
    }
    this.#tenantsOf.delete(job);
  }

  #advance(): void {
    for (let next = this.#next(); next; next = this.#next())
      void this.#run(next.job, next.tenant);
    if (this.#total.reads === 0) this.onIdle();
  }

  /** A job of the tenant with the fewest reads under way. */
  #next(): { job: Job; tenant: string } | undefined {
    if (reaches(this.#total, FULL)) return undefined;
    let least = reaches(this.#total, BUSY) ? 1 : Infinity;
    let next;
    for (const [tenant, waiting] of this.#waiting) {
      const { turns, reads } = this.#loads.get(tenant) ?? IDLE;
      if (reads >= least || turns >= TURNS_PER_TENANT) continue;
      const jobs = [...waiting];
      const job =
        // The newest job goes first, since someone is probably waiting for it.
        jobs.findLast(({ pace }) => pace === 'unknown') ??
        jobs.find(({ pace }) => pace === 'quick') ??
        (reads < TURNS_PER_TENANT && jobs[0]);
      if (job) [next, least] = [{ job, tenant }, reads];
    }
    return next;
  }

  async #run(job: Job, tenant: string): Promise<void> {
    this.remove(job);
    const jobs = this.#waiting.get(tenant);
    if (jobs && this.#waiting.delete(tenant)) this.#waiting.set(tenant, jobs);
    this.#count(tenant, 1, 1);
    let turns = 1;
    const timer = setTimeout(() => {
      this.#count(tenant, -turns--, 0);
      this.#advance();
    }, TURN_MS).unref();
    try {
      await job.run();
    } finally {
      clearTimeout(timer);
      this.#count(tenant, -turns, -1);
      this.#advance();
    }
  }

  #count(tenant: string, turns: number, reads: number): void {
    const own = this.#loads.get(tenant) ?? { ...IDLE };
    for (const load of [own, this.#total]) {
      load.turns += turns;
      load.reads += reads;
    }
    if (own.reads > 0) this.#loads.set(tenant, own);
    else this.#loads.delete(tenant);
  }
}
