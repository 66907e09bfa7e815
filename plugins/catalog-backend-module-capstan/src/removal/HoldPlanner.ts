import type {
  EntityPlanner,
  MirrorService,
  PublishedHold,
  StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Tables } from '../store/tables';
import type { WriterMetrics } from '../writer/WriterMetrics';
import type { ClusterRemovals } from './ClusterRemovals';

const STEP_MS = 200;
const REVIEW_MS = 1_000;

export interface HoldPlannerOptions {
  confirmations: Pick<Tables['confirmations'], 'all'>;
  removals: ClusterRemovals;
  metrics: Pick<WriterMetrics, 'setHeld'>;
  mirror: Pick<MirrorService, 'clusters'>;
  published: StoredMap<PublishedHold>;
  requestPlan(): void;
}

/**
 * Times graces and holds, and publishes the holds. It changes no entity.
 * It must plan last, since it asks the other sources which entities a cluster has.
 */
export class HoldPlanner implements EntityPlanner {
  readonly #timers: NodeJS.Timeout[] = [];
  /** Whether what is published may be out of date. */
  #isBehind = true;
  #isReading = false;

  constructor(private readonly options: HoldPlannerOptions) {}

  async plan(): Promise<void> {
    // The holds are saved in one transaction with the objects that they cover.
    this.options.removals.record();
    // Another source's plan may have moved a held object to another entity.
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

  stop(): void {
    this.#timers.forEach(clearInterval);
    this.options.metrics.setHeld(new Map());
  }

  #step(): void {
    const { removals, mirror, requestPlan } = this.options;
    const identified = mirror
      .clusters()
      .filter(({ name }) => removals.identify(name));
    removals.step();
    if (!removals.record() && identified.length === 0) return;
    this.#publish();
    requestPlan();
  }

  #review(): void {
    const { published, requestPlan } = this.options;
    if (this.#isBehind && this.#publish()) requestPlan();
    if (published.values.size > 0 && !this.#isReading)
      void this.#readConfirmations();
  }

  /** Any replica may have stored a confirmation. */
  async #readConfirmations(): Promise<void> {
    const { confirmations, removals } = this.options;
    this.#isReading = true;
    // The lease reports a database that is away, and the next review reads again.
    const confirmed = await confirmations.all().catch(() => []);
    for (const [cluster, id] of confirmed) removals.confirm(cluster, id);
    this.#isReading = false;
  }

  /** Returns whether there is anything to save. */
  #publish(): boolean {
    const { removals, metrics, mirror, published } = this.options;
    this.#isBehind = false;
    const holds = removals.holds();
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
