import type { LoggerService } from '@backstage/backend-plugin-api';
import type {
  CapstanConfig,
  PublishedHold,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { StoredMap } from '../store/StoredMap';
import type { KnownCluster } from '../store/tables';
import {
  ClusterLosses,
  type Bearing,
  type Ending,
  type Hold,
} from './ClusterLosses';
import type { Landmarks } from './Landmarks';
import type { Keeper, OpenLosses } from './Losses';

const ENDINGS: Record<Ending, string> = {
  returned: 'the hold is over, as what it kept has returned.',
  expired: 'the hold has run out. What is still missing will be removed.',
  confirmed: 'the removal is confirmed. What is still missing will be removed.',
};

const idOf = ({ since }: Hold) => since.toString(36);
const iso = (time: number) => new Date(time).toISOString();

export interface DeparturesOptions {
  config: Pick<CapstanConfig, 'removal' | 'retiredClusters'>;
  landmarks: Pick<Landmarks, keyof Landmarks>;
  logger: LoggerService;
  stored: StoredMap<KnownCluster>;
}

/** What each cluster lacks, of every kind, so that one loss is judged as a whole. */
export class Departures {
  readonly #keepers = new Map<string, Keeper>();
  readonly #clusters = new Map<string, ClusterLosses>();
  readonly #savedRevisions = new Map<string, number>();

  constructor(private readonly options: DeparturesOptions) {
    const { config, stored } = options;
    for (const cluster of stored.values.keys()) {
      if (config.retiredClusters.includes(cluster))
        stored.set(cluster, undefined);
      else this.#of(cluster);
    }
  }

  readonly open: OpenLosses = (name, keeper) => {
    const { retiredClusters } = this.options.config;
    this.#keepers.set(name, keeper);
    const full = (key: string) => `${name} ${key}`;
    return {
      miss: (cluster, key) => {
        if (retiredClusters.includes(cluster)) return true;
        const losses = this.#of(cluster);
        losses.miss(full(key), Date.now());
        return losses.isDue(full(key));
      },
      find: (cluster, key, isNew) => {
        const losses = this.#clusters.get(cluster);
        if (losses && !losses.isIdle) losses.find(full(key), isNew);
      },
      forget: (cluster, key) => this.#clusters.get(cluster)?.forget(full(key)),
    };
  };

  /** Compares a cluster with the one that it was. Returns whether there is anything to save. */
  identify(cluster: string): boolean {
    const { landmarks, logger, stored } = this.options;
    const known = stored.values.get(cluster);
    const found = Object.entries(landmarks.uidsIn(cluster));
    const news = found.filter(([name, uid]) => known?.uids[name] !== uid);
    if (news.length === 0) return false;
    const [changed] = news.find(([name]) => known?.uids[name]) ?? [];
    const losses = this.#of(cluster);
    if (changed) {
      const reason = `The cluster is not the same one as before: Namespace ${changed} has a new uid`;
      logger.warn(`Cluster ${cluster}: ${reason}.`);
      losses.replace(reason, Date.now());
    }
    const uids = { ...known?.uids, ...Object.fromEntries(news) };
    return stored.set(cluster, { uids, losses: losses.record() });
  }

  /** Moves every grace and hold on. */
  step(): void {
    for (const [cluster, losses] of this.#clusters) {
      if (losses.isIdle) continue;
      const hasNewDue = losses.step({
        ...this.options.landmarks.progressIn(cluster),
        now: Date.now(),
        bearings: () => this.#bearingsIn(cluster),
      });
      if (!hasNewDue) continue;
      for (const keeper of this.#keepers.values()) keeper.onDue(cluster);
    }
  }

  /** Brings the stored records up to date. Returns whether there is anything to save. */
  record(): boolean {
    const { stored } = this.options;
    let hasChanged = false;
    for (const [cluster, losses] of this.#clusters) {
      if (losses.revision === (this.#savedRevisions.get(cluster) ?? 0))
        continue;
      this.#savedRevisions.set(cluster, losses.revision);
      const uids = stored.values.get(cluster)?.uids ?? {};
      stored.set(cluster, { uids, losses: losses.record() });
      hasChanged = true;
    }
    return hasChanged;
  }

  /** Ends the cluster's hold, if it is still the one with that id. */
  confirm(cluster: string, id: string): void {
    const losses = this.#clusters.get(cluster);
    if (losses?.hold && idOf(losses.hold) === id) losses.confirm();
  }

  /** By cluster. */
  holds(): Map<string, PublishedHold> {
    const holds = new Map<string, PublishedHold>();
    for (const [cluster, losses] of this.#clusters) {
      if (!losses.hold) continue;
      const { since, until, reason } = losses.hold;
      const kept = this.#bearingsIn(cluster).filter(it =>
        losses.isHeld(it.key),
      );
      const entityRefs = [...new Set(kept.map(it => it.entityRef))].sort();
      const hold = {
        cluster,
        id: idOf(losses.hold),
        since: iso(since),
        until: iso(until),
        reason,
        entities: entityRefs.length,
      };
      holds.set(cluster, { hold, entityRefs });
    }
    return holds;
  }

  #bearingsIn(cluster: string): Bearing[] {
    return [...this.#keepers].flatMap(([name, keeper]) =>
      Array.from(keeper.bearingsIn(cluster), bearing => ({
        ...bearing,
        key: `${name} ${bearing.key}`,
      })),
    );
  }

  #of(cluster: string): ClusterLosses {
    const known = this.#clusters.get(cluster);
    if (known) return known;
    const { config, logger, stored } = this.options;
    const losses = new ClusterLosses(
      {
        graceMs: config.removal.graceSeconds * 1000,
        holdMs: config.removal.holdSeconds * 1000,
      },
      {
        onHold: ({ reason, until }) =>
          logger.warn(
            `Cluster ${cluster}: removals are on hold. ${reason}. What is missing stays in the catalog until it returns, until ${iso(until)}, or until its removal is confirmed on the Clusters page.`,
          ),
        onEnd: ending => logger.info(`Cluster ${cluster}: ${ENDINGS[ending]}`),
      },
      stored.values.get(cluster)?.losses,
    );
    this.#clusters.set(cluster, losses);
    return losses;
  }
}
