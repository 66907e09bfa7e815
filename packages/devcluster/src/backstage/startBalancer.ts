import { setTimeout as sleep } from 'node:timers/promises';
import { startRelay } from '../network/startRelay';
import { isReady } from './backstageClient';

const PROBE_EVERY_MS = 1_000;
/** Long enough that a replica which is only busy keeps its connections. */
const PROBE_TIMEOUT_MS = 8_000;

/**
 * Gives each connection to the next backend that is ready, as a Kubernetes Service does.
 * `probed` has the port of each backend's Backstage.
 */
export async function startBalancer(
  port: number,
  backends: number[],
  probed = backends,
) {
  const ready = new Set(backends);
  const stopping = new AbortController();
  let turn = 0;
  const relay = await startRelay({
    port,
    targets() {
      const usable = backends.filter(it => ready.size === 0 || ready.has(it));
      const first = turn++ % usable.length;
      return [...usable.slice(first), ...usable.slice(0, first)];
    },
  });

  async function probe(backend: number, index: number) {
    const { signal } = stopping;
    while (!signal.aborted) {
      if (await isReady(probed[index], PROBE_TIMEOUT_MS).catch(() => false))
        ready.add(backend);
      else if (ready.delete(backend) && ready.size > 0) relay.cut(backend);
      await sleep(PROBE_EVERY_MS, undefined, { signal }).catch(() => {});
    }
  }
  backends.forEach(probe);

  return {
    async stop() {
      stopping.abort();
      await relay.stop();
    },
  };
}
