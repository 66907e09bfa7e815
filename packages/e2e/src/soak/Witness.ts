import type { BackstageClient, Postgres } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import { readCatalog } from './readBack';
import { isLivingAt, PREFIX, refsOf, type Service } from './record';

const POLL_MS = 400;

const RECORD_REMOVALS = `
  create table removals (entity_ref text, at timestamptz default clock_timestamp());
  create function record_removal() returns trigger language plpgsql as $$
  begin
    if old.final_entity is not null and (tg_op = 'DELETE' or new.final_entity is null) then
      insert into removals values (old.entity_ref);
    end if;
    return null;
  end $$;
  create trigger record_removal after update or delete on final_entities
    for each row execute function record_removal();`;

interface Removal {
  ref: string;
  at: number;
}

/** Has PostgreSQL note each entity that leaves the catalog, however briefly. */
export async function recordRemovals(postgres: Postgres) {
  const knex = postgres.client('backstage_plugin_catalog');
  if (!(await knex.schema.hasTable('removals')))
    await knex.raw(RECORD_REMOVALS);
  return async (): Promise<Removal[]> => {
    const rows = await knex<{ entity_ref: string; at: Date }>('removals');
    return rows.map(row => ({ ref: row.entity_ref, at: row.at.getTime() }));
  };
}

/** Watches for entities that disappear or change uid: through a trigger, and by polling each replica. */
export class Witness {
  polls = 0;
  readonly #shownPlaces = new Set<string>();
  readonly #firstSeen = new Map<string, number>();
  readonly #missed = new Map<string, number>();
  readonly #uids = new Map<string, Set<string | undefined>>();
  #polling: Promise<void>[] = [];
  #isStopped = false;

  constructor(private readonly removals: () => Promise<Removal[]>) {}

  start(replicas: BackstageClient[]): void {
    this.#polling = replicas.map(async replica => {
      while (!this.#isStopped) {
        // A replica that cannot answer has not said that anything is gone.
        await this.#poll(replica).catch(() => {});
        await sleep(POLL_MS * replicas.length);
      }
    });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all(this.#polling);
  }

  hasShown = (place: string): boolean => this.#shownPlaces.has(place);

  /** How many entities went as they should, and a line for each that went too early. */
  async verdict(services: Service[]) {
    const byRef = new Map(
      services.flatMap(it => refsOf(it).map(ref => [ref, it] as const)),
    );
    const isEarly = ({ ref, at }: Removal) => {
      const service = byRef.get(ref);
      return !service || isLivingAt(service, at);
    };
    const describe = (removals: Removal[], how: string) =>
      removals
        .filter(isEarly)
        .map(
          ({ ref, at }) =>
            `${ref} ${how} at ${new Date(at).toISOString()}, while it had a workload`,
        );
    const removals = (await this.removals()).filter(({ ref }) =>
      ref.includes(`/${PREFIX}`),
    );
    const missed = Array.from(this.#missed, ([ref, at]) => ({ ref, at }));
    return {
      rightfulRemovals: removals.filter(it => !isEarly(it)).length,
      uidChanges: [...this.#uids]
        .filter(([, uids]) => uids.size > 1)
        .map(([ref, uids]) => `${ref} had the uids ${[...uids].join(', ')}`),
      disappearances: [
        ...describe(removals, "left the catalog's table"),
        ...describe(missed, "was missing from the catalog's API"),
      ],
    };
  }

  async #poll(replica: BackstageClient): Promise<void> {
    const askedAt = Date.now();
    const { listed, uids } = await readCatalog(replica);
    const now = Date.now();
    this.polls++;
    for (const [ref, seenAt] of this.#firstSeen) {
      if (seenAt < askedAt && !listed.has(ref) && !this.#missed.has(ref))
        this.#missed.set(ref, now);
    }
    for (const [ref, uid] of uids)
      this.#uids.set(ref, (this.#uids.get(ref) ?? new Set()).add(uid));
    for (const [ref, { places }] of listed) {
      if (!this.#firstSeen.has(ref)) this.#firstSeen.set(ref, now);
      for (const place of places) this.#shownPlaces.add(place);
    }
  }
}
