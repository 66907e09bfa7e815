import { Kustomizations } from './Kustomizations';
import { planRemoval } from './planRemoval';

const PATH = 'forms/shop/cart.yaml';
const manifest = (name: string) =>
  `apiVersion: a.io/v1\nkind: Shop\nmetadata: {name: ${name}, namespace: shop}\n`;
const ARGO = {
  path: './forms/',
  isRecursive: true,
  holdsAny: true,
  refusesEmpty: true,
};
const FLUX = { ...ARGO, refusesEmpty: false };

/** The files that removing the cart changes, with their new texts. */
async function changes(
  files: object,
  { followed = [FLUX], leaving = [] } = {},
) {
  const all = { [PATH]: manifest('cart'), ...files };
  const entries = Object.keys(all).map(path => ({ path, oid: path }));
  const under = async (folder: string) =>
    entries.filter(it => !folder || it.path.startsWith(`${folder}/`));
  const snapshot = {
    filesUnder: under,
    entriesUnder: under,
    fileAt: async path => entries.find(it => it.path === path),
    read: async ({ path }) => Buffer.from(all[path]),
  };
  const plan = await planRemoval(snapshot, {
    file: entries[0],
    index: 0,
    objects: [{ kind: 'Shop', namespace: 'shop', name: 'cart' }],
    folder: 'forms',
    kustomizations: await new Kustomizations().read(snapshot),
    followed,
    leaving,
  });
  return Object.fromEntries(plan.changes.map(it => [it.path, it.content]));
}

describe("a folder's last file", () => {
  const PLACEHOLDER = 'forms/shop/capstan-placeholder.yaml';
  const till = { 'forms/shop/till.yaml': manifest('till') };

  it('leaves the folder in place', async () => {
    expect(await changes({})).toEqual({
      [PATH]: null,
      'forms/shop/.gitkeep': '',
    });
    expect(await changes(till)).toEqual({ [PATH]: null });
  });

  it.each([
    ['a tool that refuses an empty folder', {}, { followed: [ARGO] }],
    ['a tool that is not known', {}, { followed: [] }],
    [
      'a folder of other files',
      {
        'forms/catalog-info.yaml':
          'apiVersion: backstage.io/v1alpha1\nkind: System',
      },
      { followed: [ARGO] },
    ],
    [
      'a folder whose other file a pull request removes',
      till,
      { followed: [ARGO], leaving: Object.keys(till) },
    ],
  ])('leaves an object for %s', async (_, files, options) => {
    expect(await changes(files, options)).toEqual({
      [PATH]: null,
      [PLACEHOLDER]: expect.stringMatching(
        /kind: ConfigMap[^]*namespace: shop/,
      ),
    });
  });

  it('leaves none where another object remains', async () => {
    const files = { 'forms/other/till.yaml': manifest('till') };
    expect(await changes(files, { followed: [ARGO] })).not.toHaveProperty([
      PLACEHOLDER,
    ]);
  });

  it('lists that object where the file was listed', async () => {
    const files = {
      ...till,
      'forms/kustomization.yaml': 'resources:\n- shop/cart.yaml\n',
    };
    expect(await changes(files, { followed: [ARGO] })).toMatchObject({
      'forms/kustomization.yaml':
        'resources:\n- "shop/capstan-placeholder.yaml"\n',
    });
  });
});

describe('a kustomization', () => {
  const OWN = 'forms/shop/kustomization.yaml';

  it.each([
    [
      '# Shops\nresources:\n  - a.yaml # A\n  - ./cart.yaml # Cart\n  - b/cart.yaml\n',
      '# Shops\nresources:\n  - a.yaml # A\n  - b/cart.yaml\n',
    ],
    [
      'resources: # All\r\n- "cart.yaml"\r\nnamespace: x\r\n',
      'resources: [] # All\r\nnamespace: x\r\n',
    ],
    ['resources: [cart.yaml, a.yaml]', 'resources: [a.yaml]'],
    ['{"resources": ["a.yaml", "cart.yaml"]}', '{"resources": ["a.yaml"]}'],
    ['resources:\n- cart.yaml\n- cart.yaml', 'resources: []\n'],
  ])('%j no longer lists the file', async (before, after) => {
    expect(await changes({ [OWN]: before })).toEqual({
      [PATH]: null,
      [OWN]: after,
    });
  });

  it('keeps listing a file that has other documents', async () => {
    const files = {
      [PATH]: `${manifest('cart')}---\n${manifest('till')}`,
      [OWN]: 'resources: [cart.yaml]',
    };
    expect(await changes(files)).toEqual({ [PATH]: manifest('till') });
  });

  const overlay = (fields: object) => ({
    [OWN]: 'resources: [cart.yaml]',
    'prod/patch.yaml': manifest('cart'),
    'prod/kustomization.yaml': JSON.stringify({
      resources: ['../forms/shop'],
      ...fields,
    }),
  });

  it.each([
    { patches: [{ path: 'patch.yaml' }] },
    { patches: [{ patch: manifest('cart') }] },
    { patchesStrategicMerge: ['patch.yaml'] },
    { replacements: [{ source: { kind: 'Shop', name: 'cart' } }] },
    { configMapGenerator: [{ files: [`key=../${PATH}`] }] },
  ])('with %j would break, so nothing is removed', async fields => {
    await expect(changes(overlay(fields))).rejects.toThrow(
      /^prod\/kustomization.yaml .* would no longer build/,
    );
  });

  it.each([
    { patches: [{ path: 'patch.yaml', target: { name: 'cart' } }] },
    { patches: [{ patch: manifest('till') }] },
  ])('with %j still builds', async fields => {
    expect(await changes(overlay(fields))).toMatchObject({ [PATH]: null });
  });
});
