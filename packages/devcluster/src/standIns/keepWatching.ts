import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AdminClient } from '../kubernetes/AdminClient';

/**
 * Hands over every object of a collection, and again whenever it changes or goes, until
 * the signal. After any error it starts over with all of them.
 */
export async function keepWatching<T>(
  admin: AdminClient,
  path: string,
  signal: AbortSignal,
  onObject: (object: T, deleted: boolean) => unknown,
): Promise<void> {
  // From version 0, a watch begins with every object in the server's cache. With no
  // version at all, it times out wherever that cache trails etcd, as a quiet kind's does.
  async function watchOnce() {
    const response = await admin.open(
      'GET',
      `${path}?watch=true&resourceVersion=0`,
      { signal },
    );
    try {
      for await (const line of createInterface({ input: response })) {
        const { type, object } = JSON.parse(line);
        if (['ADDED', 'MODIFIED', 'DELETED'].includes(type))
          await onObject(object, type === 'DELETED');
      }
    } finally {
      response.destroy();
    }
  }

  while (!signal.aborted) {
    // The API server may be down on purpose, so keep trying quietly.
    await watchOnce().catch(() => {});
    await sleep(1000, undefined, { signal }).catch(() => {});
  }
}
