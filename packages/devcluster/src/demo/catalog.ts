import type { BackstageClient } from '../backstage/backstageClient';
import { waitFor } from '../support/waitFor';

const LOCATIONS = '/api/catalog/locations';

/**
 * Registers files through the API, which a user's `catalog.locations` cannot override.
 * A file that was registered under an earlier port of the Git server is replaced.
 */
export async function registerLocations(
  backstage: BackstageClient,
  targets: string[],
) {
  type Listed = { data: { id: string; target: string } }[];
  const registered = (await backstage.request<Listed>(LOCATIONS)).map(
    it => it.data,
  );
  const withoutPort = (url: string) => url.replace(/:\d+\//, '/');
  for (const target of targets) {
    const earlier = registered.find(
      it => withoutPort(it.target) === withoutPort(target),
    );
    if (earlier?.target === target) continue;
    if (earlier)
      await backstage.request(`${LOCATIONS}/${earlier.id}`, {
        method: 'DELETE',
      });
    await backstage.request(LOCATIONS, { body: { type: 'url', target } });
  }
}

export async function waitForEntities(
  backstage: BackstageClient,
  refs: string[],
  timeoutMs: number,
) {
  await waitFor(
    async () => {
      const { items } = await backstage.request<{ items: unknown[] }>(
        '/api/catalog/entities/by-refs',
        { body: { entityRefs: refs, fields: ['kind'] } },
      );
      const missing = refs.filter((_, index) => !items[index]);
      if (missing.length > 0) throw new Error(`it lacks ${missing.join(', ')}`);
    },
    { timeoutMs, intervalMs: 300, description: 'the catalog' },
  );
}
