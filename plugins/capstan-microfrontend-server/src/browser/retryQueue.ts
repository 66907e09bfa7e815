import { Queue } from 'workbox-background-sync';
import type { WorkboxPlugin } from 'workbox-core';
import { cacheNamed } from './scope';

// One queue for all routes: it has to listen from the start, before they are known.
const queue = new Queue(cacheNamed('retry'), {
  maxRetentionTime: Infinity,
  async onSync() {
    for (
      let it = await queue.shiftRequest();
      it;
      it = await queue.shiftRequest()
    ) {
      const { expiresAt = 0 }: { expiresAt?: number } = it.metadata ?? {};
      if (expiresAt < Date.now()) continue;
      try {
        await fetch(it.request.clone());
      } catch (error) {
        await queue.unshiftRequest(it);
        throw error;
      }
    }
  },
});

/** Sends a failed request again when the network is back, if that is soon enough. */
export function retryFor(minutes: number): WorkboxPlugin {
  return {
    fetchDidFail: ({ request }) =>
      queue.pushRequest({
        request,
        metadata: { expiresAt: Date.now() + minutes * 60_000 },
      }),
  };
}
