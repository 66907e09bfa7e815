import type { BackstageClient } from '../backstage/backstageClient';
import { waitFor } from '../support/waitFor';

async function call<T>(
  backstage: BackstageClient,
  method: string,
  path: string,
  body?: object,
): Promise<T> {
  const response = await backstage.fetch(`/api/catalog${path}`, {
    method,
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok)
    throw new Error(`The catalog refused ${method} ${path}: ${text}`);
  return text && JSON.parse(text);
}

/**
 * Registers files through the API, which a user's `catalog.locations` cannot override.
 * A file that was registered under an earlier port of the Git server is replaced.
 */
export async function registerLocations(
  backstage: BackstageClient,
  targets: string[],
) {
  type Listed = { data: { id: string; target: string } }[];
  const registered = (await call<Listed>(backstage, 'GET', '/locations')).map(
    it => it.data,
  );
  const withoutPort = (url: string) => url.replace(/:\d+\//, '/');
  for (const target of targets) {
    const earlier = registered.find(
      it => withoutPort(it.target) === withoutPort(target),
    );
    if (earlier?.target === target) continue;
    if (earlier) await call(backstage, 'DELETE', `/locations/${earlier.id}`);
    await call(backstage, 'POST', '/locations', { type: 'url', target });
  }
}

export async function waitForEntities(
  backstage: BackstageClient,
  refs: string[],
  timeoutMs: number,
) {
  await waitFor(
    async () => {
      const { items } = await call<{ items: unknown[] }>(
        backstage,
        'POST',
        '/entities/by-refs',
        {
          entityRefs: refs,
          fields: ['kind'],
        },
      );
      const missing = refs.filter((_, index) => !items[index]);
      if (missing.length > 0) throw new Error(`it lacks ${missing.join(', ')}`);
    },
    { timeoutMs, intervalMs: 300, description: 'the catalog' },
  );
}
