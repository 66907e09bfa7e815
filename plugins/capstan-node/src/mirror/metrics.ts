import type {
  MetricsService,
  MetricsServiceObservableCallback,
} from '@backstage/backend-plugin-api/alpha';
import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from './types';

const observed = new WeakSet<MirrorService>();

const sum = (...values: number[]) => values.reduce((a, b) => a + b, 0);

/** One reading for each kind of each cluster, however many namespaces it is watched in. */
function perKind<T extends Pick<SourceState, 'cluster' | 'group' | 'kind'>>(
  read: () => T[],
  valueOf: (source: T) => number,
  combine = sum,
): MetricsServiceObservableCallback {
  return result => {
    const key = (it: T) => JSON.stringify([it.cluster, it.group, it.kind]);
    for (const sources of Map.groupBy(read(), key).values()) {
      const { cluster, group, kind } = sources[0];
      const value = combine(...sources.map(valueOf));
      result.observe(value, { cluster, group, kind });
    }
  };
}

const secondsStale = (source: SourceState) =>
  isCurrent(source) ? 0 : (Date.now() - Date.parse(source.since)) / 1000;

/**
 * Reports the mirror's health. Plugins share a mirror, so only the first call counts.
 *
 * @public
 */
export function observeMirror(
  mirror: MirrorService,
  metrics: MetricsService,
): void {
  if (observed.has(mirror)) return;
  observed.add(mirror);
  const sources = () => mirror.sources();
  const tallies = () => mirror.tallies();

  metrics
    .createObservableGauge('capstan.mirror.staleness_seconds', {
      description: 'Time since a kind was last known to be current',
    })
    .addCallback(perKind(sources, secondsStale, Math.max));
  metrics
    .createObservableGauge('capstan.mirror.forbidden', {
      description: 'Watches that the API server refuses',
    })
    .addCallback(perKind(sources, it => Number(it.state === 'forbidden')));
  metrics
    .createObservableGauge('capstan.mirror.objects', {
      description: 'Objects held in memory',
    })
    .addCallback(perKind(sources, it => it.objects));
  metrics
    .createObservableGauge('capstan.mirror.supplier_errors', {
      description: 'Failures to learn which clusters exist',
    })
    .addCallback(result => result.observe(mirror.supplierErrors().length));
  metrics
    .createObservableCounter('capstan.mirror.relists', {
      description: 'Complete lists after the first',
    })
    .addCallback(perKind(tallies, it => it.relists));
  metrics
    .createObservableCounter('capstan.mirror.unreadable_objects', {
      description: 'Versions of objects that could not be read',
    })
    .addCallback(perKind(tallies, it => it.unreadable));
}
