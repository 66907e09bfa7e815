import type {
  MetricsService,
  MetricsServiceCounter,
  MetricsServiceHistogram,
} from '@backstage/backend-plugin-api/alpha';

const LAG_BUCKETS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300];

const secondsSince = (at: number) => (performance.now() - at) / 1000;

/** How far this replica's writer is behind the mirror. */
export class WriterMetrics {
  readonly #lag: MetricsServiceHistogram;
  readonly #writes: MetricsServiceCounter;
  readonly #removals: MetricsServiceCounter;
  #held: ReadonlyMap<string, number> = new Map();
  #isElected = false;
  /** The oldest change that no pass has taken up. */
  #waitingSince = Infinity;
  /** The oldest change of the pass that is running, that failed, or that left writes waiting. */
  #writingSince = Infinity;

  constructor(metrics: MetricsService) {
    this.#lag = metrics.createHistogram('capstan.catalog.lag_seconds', {
      description:
        'Time from seeing a change to having handed it to the catalog',
      advice: { explicitBucketBoundaries: LAG_BUCKETS },
    });
    this.#writes = metrics.createCounter('capstan.catalog.writes', {
      description: 'Entities handed to the catalog because they changed',
    });
    this.#removals = metrics.createCounter('capstan.catalog.removals', {
      description: 'Entities removed from the catalog',
    });
    // An alert on an increase would miss the first, if the series began with it.
    this.#removals.add(0);
    metrics
      .createObservableGauge('capstan.catalog.held_entities', {
        description: 'Entities of which a hold keeps all or a part',
      })
      .addCallback(result => {
        for (const [cluster, count] of this.#held)
          result.observe(count, { cluster });
      });
    metrics
      .createObservableGauge('capstan.catalog.writer', {
        description: '1 on the replica that writes to the catalog',
      })
      .addCallback(result => result.observe(Number(this.#isElected)));
    metrics
      .createObservableGauge('capstan.catalog.backlog_seconds', {
        description: 'Age of the oldest change that the catalog has yet to get',
      })
      .addCallback(result => {
        const oldest = Math.min(this.#waitingSince, this.#writingSince);
        result.observe(Math.max(secondsSince(oldest), 0));
      });
  }

  setElected(isElected: boolean): void {
    this.#isElected = isElected;
    this.#waitingSince = isElected ? performance.now() : Infinity;
    this.#writingSince = Infinity;
  }

  /** Sets how many entities each cluster's hold keeps. A cluster that is left out has none. */
  setHeld(counts: ReadonlyMap<string, number>): void {
    // A gauge that is no longer observed goes on showing its last value.
    const zeros = Array.from(this.#held.keys(), name => [name, 0] as const);
    this.#held = new Map([...zeros, ...counts]);
  }

  countRemovals(count: number): void {
    this.#removals.add(count);
  }

  noteChange(): void {
    if (!this.#isElected) return;
    this.#waitingSince = Math.min(this.#waitingSince, performance.now());
  }

  beginPass(): void {
    this.#writingSince = Math.min(this.#writingSince, this.#waitingSince);
    this.#waitingSince = Infinity;
  }

  endPass(written: number, hasMore: boolean): void {
    this.#writes.add(written);
    if (written > 0 && this.#writingSince < Infinity)
      this.#lag.record(secondsSince(this.#writingSince));
    if (!hasMore) this.#writingSince = Infinity;
  }
}
