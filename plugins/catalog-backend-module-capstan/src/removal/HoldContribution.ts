import type {
  MirrorService,
  PublishedHold,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { StoredMap } from '../store/StoredMap';
import type { Tables } from '../store/tables';
import type { Contribution, RequestPlan } from '../writer/Contribution';
import type { WriterMetrics } from '../writer/WriterMetrics';
import type { Departures } from './Departures';

const STEP_MS = 200;
const REVIEW_MS = 1_000;

export interface HoldContributionOptions {
  confirmations: Pick<Tables['confirmations'], 'all'>;
  departures: Departures;
  metrics: Pick<WriterMetrics, 'setHeld'>;
  mirror: Pick<MirrorService, 'clusters'>;
  published: StoredMap<PublishedHold>;
  request: RequestPlan;
  stores: Contribution['stores'];
}

/**
 * Keeps time for graces and holds, and publishes the holds. It changes no entity.
 * It must plan last, since it asks the others which entities a cluster has.
 */
export class HoldContribution implements Contribution {
  readonly stores: Contribution['stores'];
  readonly #timers: NodeJS.Timeout[] = [];
  /** Whether what is published may be out of date. */
  #isBehind = true;
  #isReading = false;

  constructor(private readonly options: HoldContributionOptions) {
    this.stores = [...options.stores, options.published];
  }

  async plan(): Promise<void> {
    // So that it is saved together with what the others have found or forgotten.
    this.options.departures.record();
    // The others' plans may have moved a held object to another entity.
    this.#isBehind = true;
    if (this.#timers.length > 0) return;
    this.#publish();
    this.#timers.push(
      setInterval(() => this.#step(), STEP_MS),
      setInterval(() => this.#review(), REVIEW_MS),
    );
  }

  get(): undefined {
    return undefined;
  }

  isUndecided(): boolean {
    return false;
  }

  stop(): void {
    this.#timers.forEach(clearInterval);
    this.options.metrics.setHeld(new Map());
  }

  #step(): void {
    const { departures, mirror, request } = this.options;
    const identified = mirror
      .clusters()
      .filter(({ name }) => departures.identify(name));
    departures.step();
    if (!departures.record() && identified.length === 0) return;
    this.#publish();
    request(0);
  }

  #review(): void {
    const { published, request } = this.options;
    if (this.#isBehind && this.#publish()) request(0);
    if (published.values.size > 0 && !this.#isReading)
      void this.#readConfirmations();
  }

  /** Any replica may have stored one. */
  async #readConfirmations(): Promise<void> {
    const { confirmations, departures } = this.options;
    this.#isReading = true;
    // The lease reports a database that is away, and the next review reads again.
    const confirmed = await confirmations.all().catch(() => []);
    for (const [cluster, id] of confirmed) departures.confirm(cluster, id);
    this.#isReading = false;
  }

  /** Returns whether there is anything to save. */
  #publish(): boolean {
    const { departures, metrics, mirror, published } = this.options;
    this.#isBehind = false;
    const holds = departures.holds();
    const counts = new Map(mirror.clusters().map(({ name }) => [name, 0]));
    for (const [name, { hold }] of holds) counts.set(name, hold.entities);
    metrics.setHeld(counts);
    const clusters = new Set([...published.values.keys(), ...holds.keys()]);
    const changed = [...clusters].filter(it =>
      published.set(it, holds.get(it)),
    );
    return changed.length > 0;
  }
}
