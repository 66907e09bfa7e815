import { stringifyEntityRef } from '@backstage/catalog-model';
import { ConfigReader } from '@backstage/config';
import { NotFoundError } from '@backstage/errors';
import { loadMap } from '../../store/__testUtils__/memoryTable';
import { CatalogFileReader } from '../CatalogFileReader';
import { CatalogFiles } from '../CatalogFiles';

export const OURS = 'https://github.com/shop/cart/blob/main';
export const THEIRS = 'https://github.com/shop/payroll/blob/main';
export const ROOT = `${OURS}/deploy/catalog-info.yaml`;
export const CART = 'component:default/cart';
export const HANGS = Symbol('hangs');

export const entity = (kind: string, name: string, spec = {}, more = {}) => ({
  apiVersion: 'backstage.io/v1alpha1',
  kind,
  metadata: { name, ...more },
  spec,
});

export const catalogInfo = (...entities: object[]) =>
  entities.map(it => JSON.stringify(it)).join('\n---\n');

/** `CatalogFiles` over stand-in hosts that serve `served`. It needs fake timers. */
export async function fileLab(served: object, settings = {}, rows = new Map()) {
  const asked: string[] = [];
  const urlReader = {
    async readUrl(given: string) {
      // GitHub serves a file under both.
      const url = given.replace('/tree/', '/blob/');
      asked.push(url);
      const content = served[url];
      if (content === HANGS) return new Promise(() => {});
      if (content instanceof Error) throw content;
      if (content === undefined) throw new NotFoundError(url);
      return { buffer: async () => Buffer.from(content) };
    },
  };
  const allow = ['Component', 'API', 'Location', 'Group', 'User', 'Template'];
  const reader = new CatalogFileReader(
    urlReader,
    new ConfigReader({ catalog: { rules: [{ allow }] } }),
    { sharedPrefixes: [], privilegedKinds: [], ...settings },
  );
  const stored = await loadMap(rows);
  const files = new CatalogFiles({
    reader,
    stored,
    refreshMs: 120_000,
    validate: async () => undefined,
    onChange() {},
  });
  const lab = {
    asked,
    files,
    rows: stored.values,
    use: (url = ROOT, ref = CART, tenant = 'shop') =>
      files.use(ref, {
        urls: [url],
        awaited: [url],
        names: [ref],
        tenants: [tenant],
      }),
    leave(ref = CART) {
      files.use(ref, { urls: [], awaited: [], names: [], tenants: [] });
      files.prune();
    },
    shown: (ref = CART) => [...files.shownTo(ref).values()][0],
    refs: () => lab.shown()?.entities.map(stringifyEntityRef) ?? [],
    async read(url = ROOT, ref = CART) {
      lab.use(url, ref);
      await jest.advanceTimersByTimeAsync(100);
      return lab.shown(ref);
    },
    restart(newSettings = settings) {
      files.stop();
      const saved = JSON.parse(JSON.stringify([...stored.values]));
      return fileLab(served, newSettings, new Map(saved));
    },
  };
  return lab;
}
