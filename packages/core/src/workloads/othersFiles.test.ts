import { catalogOf, declared, messagesOf } from './__testUtils__/modelCatalog';

const URL = 'https://git.example/catalog-info.yaml';

/** `blue` asks for the name that `red` has, with a file that names this owner. */
function catalogWith(owner: string, keys = {}) {
  const entities = ['Component', 'API'].map(kind => ({
    kind,
    metadata: { name: 'cart', title: 'From the file' },
    spec: { owner },
  }));
  const pointing = { component: 'cart', 'catalog-url': URL, ...keys };
  return catalogOf(
    [
      declared('one', { owner: 'red' }, { kind: 'Namespace' }),
      declared('two', { owner: 'blue' }, { kind: 'Namespace' }),
      declared('one/cart', { component: 'cart' }),
      declared('two/cart', pointing, { born: 1 }),
    ],
    {},
    new Map([[URL, { entities, withdrawn: [], invalid: [] }]]),
  );
}

it.each([
  ['blue', {}],
  ['green', { owner: 'green' }],
])('a second team keeps its own file, of the owner %s', (owner, keys) => {
  const catalog = catalogWith(owner, keys);
  expect(catalog[`component:default/cart-${owner}`].metadata.title).toBe(
    'From the file',
  );
});

it.each(['red', 'green'])(
  'a second team gets no copy of a file of %s',
  owner => {
    const catalog = catalogWith(owner);
    expect(JSON.stringify(catalog)).not.toContain('From the file');
    const moved = catalog['component:default/cart-blue'];
    expect(moved.spec.owner).toBe('group:default/blue');
    expect(messagesOf(moved).join()).toMatch(/not used under another name/);
  },
);
