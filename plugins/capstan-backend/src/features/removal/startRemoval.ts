import type { SharedServices } from '../../services/SharedServices';
import { Holds, withHeldPlacements } from './Holds';
import { originRouter } from './originRouter';
import { holdsRouter } from './router';

const POLL_MS = 2_000;
/** How long after workloads vanish the catalog module may still start a hold. */
const WATCH_MS = 10_000;
/** A hold can last for days. */
const POLL_WHILE_HELD_MS = 10_000;

/** Shows the holds on removals, takes their confirmations, and says what keeps an entity in the catalog. */
export function startRemoval(parts: SharedServices): void {
  const { subscriptions, workloads } = parts;
  const holds = new Holds(parts, () => {
    subscriptions.changed('holds');
    subscriptions.changed('deployments');
  });

  // The catalog is polled only while a hold exists or may start.
  let pollUntil = 0;
  let polledAt = 0;
  const pollForAWhile = () => {
    pollUntil = performance.now() + WATCH_MS;
  };
  workloads.graph.onChange(({ objects }) => {
    if (holds.hasAny || objects.some(it => !workloads.graph.workload(it)))
      pollForAWhile();
  });
  const unsubscribe = parts.mirror.onSourcesChange(pollForAWhile);
  const timer = setInterval(() => {
    const now = performance.now();
    const isOverdue = holds.hasAny && now - polledAt >= POLL_WHILE_HELD_MS;
    if (now > pollUntil && !isOverdue) return;
    polledAt = now;
    // This read only triggers a signal. A page's own read reports a failure.
    holds.list().catch(() => {});
  }, POLL_MS);
  parts.lifecycle.addShutdownHook(() => {
    clearInterval(timer);
    unsubscribe();
  });

  parts.deployments.decorateWith(withHeldPlacements(workloads, holds));
  parts.httpRouter.use(holdsRouter(parts, holds, pollForAWhile));
  parts.httpRouter.use(originRouter(parts));
}
