import { catalogOf, declared, messagesOf } from './__testUtils__/modelCatalog';

const claims = [{ owner: 'group:default/payments', namespaces: ['pay'] }];
const API = 'api:default/ledger';

const entity = (kind: string, name: string, spec: object) => ({
  apiVersion: 'backstage.io/v1alpha1',
  kind,
  metadata: { name },
  spec,
});

/** Each namespace, oldest first, runs a component whose file also defines the API. */
function catalogWith(apiSpecs: Record<string, object>, options) {
  const files = new Map();
  const objects = Object.entries(apiSpecs).map(([space, spec], born) => {
    const url = `https://git.example/${space}`;
    const entities = [
      entity('Component', space, { owner: space }),
      entity('API', 'ledger', spec),
    ];
    files.set(url, { entities, withdrawn: [], invalid: [] });
    const keys = { component: space, 'catalog-url': url };
    return declared(`${space}/web`, keys, { born });
  });
  return catalogOf(objects, options, files);
}

it("wins the name of a file's other entity from an older workload", () => {
  const specs = { guest: { owner: 'guests' }, pay: { owner: 'payments' } };
  expect(catalogWith(specs, {})[API].spec.owner).toBe('guests');
  expect(catalogWith(specs, { claims })[API].spec.owner).toBe('payments');
});

it.each([{ owner: { $text: './owner.txt' } }, { $yaml: './spec.yaml' }])(
  'cannot be named through the placeholder in %j',
  spec => {
    expect(catalogWith({ guest: spec }, {})[API].spec).toEqual(spec);
    const catalog = catalogWith({ guest: spec }, { claims });
    expect(catalog[API]).toBeUndefined();
    expect(messagesOf(catalog['component:default/guest'])).toEqual([
      expect.stringContaining(`takes the owner of ${API} from a placeholder`),
    ]);
  },
);

it('gets no generated System from a namespace that may not speak for it', () => {
  const objects = [
    declared('guest', { owner: 'payments' }, { kind: 'Namespace' }),
    declared('guest/web', { owner: 'guests' }),
  ];
  expect(Object.keys(catalogOf(objects, { terasky: {}, claims }))).toEqual([
    'component:default/web',
  ]);
});
