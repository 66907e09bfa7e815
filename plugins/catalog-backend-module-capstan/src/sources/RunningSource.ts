import { stringifyEntityRef } from '@backstage/catalog-model';
import type {
  DesiredEntity,
  EntityPlanner,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { TableMap } from '../store/TableMap';
import { FailureLog } from './FailureLog';
import { SourceScope, type SourceServices } from './SourceScope';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 10_000;

/** What a source says of one ref. */
export type Answer = DesiredEntity | 'undecided' | 'failed' | undefined;

/** One source on the leader. It catches the source's errors, and retries it until it works. */
export class RunningSource<P extends EntityPlanner = EntityPlanner> {
  readonly #log: FailureLog;
  #running?: { scope: SourceScope; planner: P };
  #hasPlanned = false;
  #failures = 0;
  #retryAt = 0;
  /** The refs that were written without this source's answer. */
  readonly #skipped = new Set<string>();

  constructor(
    readonly id: string,
    private readonly begin: (scope: SourceScope) => Promise<P>,
    private readonly services: SourceServices,
  ) {
    this.#log = new FailureLog(id, services.logger);
  }

  /** Whether its last plan succeeded. */
  get isCurrent(): boolean {
    return this.#hasPlanned && this.#failures === 0;
  }

  /** How long until it is to be tried again. */
  get dueInMs(): number {
    if (this.#failures === 0) return Infinity;
    return Math.max(this.#retryAt - performance.now(), 0);
  }

  get maps(): TableMap<unknown>[] {
    return this.#running?.scope.maps ?? [];
  }

  /** Starts it unless it is running. Throws the source's error. */
  async start(): Promise<P> {
    if (this.#running) return this.#running.planner;
    const scope = new SourceScope(this.id, this.services, this.#log);
    try {
      this.#running = { scope, planner: await this.begin(scope) };
      return this.#running.planner;
    } catch (error) {
      scope.stop();
      throw error;
    }
  }

  /** Throws the source's error. */
  async plan(touch: (entityRef: string) => void): Promise<void> {
    await (await this.start()).plan(touch);
    if (this.#failures > 0) this.#log.recovered();
    this.#hasPlanned = true;
    this.#failures = 0;
    this.#skipped.forEach(ref => touch(ref));
    this.#skipped.clear();
  }

  /** Runs `start` or `plan` unless the source is waiting to be retried, and catches its error. */
  async attempt(action: string, work: () => Promise<unknown>): Promise<void> {
    if (performance.now() < this.#retryAt) return;
    try {
      await work();
    } catch (error) {
      this.#log.report(`${action}, so its entities stay as they are`, error);
      const delayMs = FIRST_RETRY_MS * 2 ** this.#failures++;
      this.#retryAt = performance.now() + Math.min(delayMs, LAST_RETRY_MS);
    }
  }

  answer(ref: string): Answer {
    try {
      if (this.isCurrent) return this.#ask(this.#running!.planner, ref);
    } catch (error) {
      this.#log.report(`describe ${ref}, which stays as it is`, error);
    }
    this.#skipped.add(ref);
    return 'failed';
  }

  stop(): void {
    const { scope, planner } = this.#running ?? {};
    this.#log.guard('stop', () => planner?.stop?.(), undefined)();
    scope?.stop();
  }

  #ask(planner: P, ref: string): Answer {
    if (planner.isUndecided?.(ref)) return 'undecided';
    const desired = planner.get(ref);
    const entity = desired?.entity;
    // The catalog would refuse the whole batch, or file the entity under a name that is not the source's.
    if (entity && !(entity.apiVersion && stringifyEntityRef(entity) === ref))
      throw new Error('Its entity has another ref, or no apiVersion');
    return desired;
  }
}
