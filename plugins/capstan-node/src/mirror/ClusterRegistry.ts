import type { LoggerService } from '@backstage/backend-plugin-api';
import type { ClusterSupplier, SuppliedCluster } from '../clusters/types';
import { messageOf } from './failures';
import type { MirrorSettings } from './settings';
import { backoffMs, within } from './waiting';

interface Entry {
  supplier: ClusterSupplier;
  clusters: SuppliedCluster[];
  error?: string;
  failures: number;
  timer?: NodeJS.Timeout;
}

interface RegistryOptions {
  logger: LoggerService;
  retired: string[];
  settings: MirrorSettings;
  signal: AbortSignal;
  /** Called after each answer of a supplier, changed or not. */
  onClusters(clusters: Map<string, SuppliedCluster>): void;
  onErrorsChange(): void;
}

/** Asks each supplier on its own schedule and merges their answers. */
export class ClusterRegistry {
  private readonly entries: Entry[] = [];
  private currentErrors: string[] = [];

  constructor(private readonly options: RegistryOptions) {
    options.signal.addEventListener('abort', () => {
      for (const entry of this.entries) clearTimeout(entry.timer);
    });
  }

  /** Resolves when the supplier has first answered or failed. */
  add(supplier: ClusterSupplier): Promise<void> {
    const entry = { supplier, clusters: [], failures: 0 };
    this.entries.push(entry);
    return this.ask(entry);
  }

  has(name: string): boolean {
    return this.entries.some(({ supplier }) => supplier.name === name);
  }

  errors(): string[] {
    return [...this.currentErrors];
  }

  private async ask(entry: Entry): Promise<void> {
    const { settings, signal } = this.options;
    const { supplierPollMs: pollMs, stallMs: timeoutMs } = settings;
    let delayMs = pollMs;
    try {
      const clusters = await within(entry.supplier.getClusters(), {
        signal,
        timeoutMs,
        late: () => new Error(`No answer within ${timeoutMs / 1000} s`),
      });
      if (clusters.some(({ name }) => typeof name !== 'string' || !name.trim()))
        throw new Error('A cluster has no name');
      entry.clusters = [...clusters];
      entry.error = undefined;
      entry.failures = 0;
    } catch (error) {
      entry.error = `${entry.supplier.name}: ${messageOf(error)}`;
      delayMs = backoffMs(++entry.failures, pollMs / 15, pollMs);
    }
    if (signal.aborted) return;
    entry.timer = setTimeout(() => this.ask(entry), delayMs).unref();
    this.merge();
  }

  private merge(): void {
    const { logger, retired, onClusters, onErrorsChange } = this.options;
    const clusters = new Map<string, SuppliedCluster>();
    const suppliedBy = new Map<string, string>();
    const errors = new Set<string>();

    for (const { supplier, clusters: supplied, error } of this.entries) {
      if (error) errors.add(error);
      for (const cluster of supplied) {
        if (retired.includes(cluster.name)) continue;
        const first = suppliedBy.get(cluster.name);
        if (first === undefined) {
          clusters.set(cluster.name, cluster);
          suppliedBy.set(cluster.name, supplier.name);
        } else {
          errors.add(
            `${supplier.name}: A second cluster named "${cluster.name}" is not watched; the first comes from ${first}. Rename one of them`,
          );
        }
      }
    }

    const added = [...errors].filter(one => !this.currentErrors.includes(one));
    const changed = added.length > 0 || errors.size < this.currentErrors.length;
    this.currentErrors = [...errors];
    for (const error of added) logger.warn(error);
    onClusters(clusters);
    if (changed) onErrorsChange();
  }
}
