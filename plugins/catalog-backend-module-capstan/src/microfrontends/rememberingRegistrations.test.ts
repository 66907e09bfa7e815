import { ConfigReader } from '@backstage/config';
import { readCapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  evaluateRegistry,
  polyfeaKinds,
} from '@capstan-gitops/core/microfrontends';
import { graceless } from '../removal/__testUtils__/graceless';
import { StoredMap } from '../store/StoredMap';
import { KnownRegistrations } from './KnownRegistrations';

const KEY = 'lab/shop/MicroFrontend/cart';
const RAW = {
  metadata: { namespace: 'shop', name: 'cart' },
  spec: { service: { name: 'web' } },
};
const REMEMBERED = {
  object: {
    cluster: 'lab',
    namespace: 'shop',
    kind: 'MicroFrontend',
    name: 'cart',
  },
  service: { namespace: 'shop', name: 'web', selector: { app: 'web' } },
};

/** A new writer, with what an earlier one stored. `items` is the cluster's own answer. */
async function writer({ capstan = {}, items = [] } = {}) {
  const config = readCapstanConfig(new ConfigReader({ capstan }));
  const stored = await StoredMap.load({
    all: async () => new Map([[KEY, REMEMBERED]]),
  });
  const mirror = { request: async () => ({ status: 200, body: { items } }) };
  const removal = graceless();
  let cluster;
  const known = new KnownRegistrations({
    config,
    mirror,
    removal,
    stored,
    entityRefOf: () => undefined,
    onDue: () => known.update(cluster),
    onForgotten() {},
  });
  const { microFrontends } = polyfeaKinds(config.workloads);
  return {
    stored: () => stored.values.get(KEY),
    async see(objects, states = {}) {
      cluster = {
        name: 'lab',
        sources: () =>
          ['MicroFrontend', 'Service'].map(kind => ({
            kind,
            state: states[kind] ?? 'live',
            since: new Date(0).toISOString(),
          })),
        registry: () =>
          evaluateRegistry({
            classes: [],
            microFrontends: objects.map(microFrontends.project),
            webComponents: [],
            service: () => ({ state: 'missing' }),
          }),
      };
      known.update(cluster);
      await removal.step();
    },
  };
}

it.each([
  ['stale', [], REMEMBERED],
  ['forbidden', [], REMEMBERED],
  ['live', [RAW], REMEMBERED],
  ['live', [], undefined],
  ['not-installed', [], undefined],
])(
  'forgets what a %s mirror lacks only if the cluster lacks it too, case %#',
  async (state, items, expected) => {
    const { see, stored } = await writer({ items });
    await see([], { MicroFrontend: state });
    expect(stored()).toEqual(expected);
  },
);

it("keeps a Service's selector until a live list says otherwise", async () => {
  const { see, stored } = await writer();
  await see([RAW], { Service: 'forbidden' });
  expect(stored().service).toEqual(REMEMBERED.service);
  await see([RAW]);
  expect(stored().service.selector).toBeUndefined();
});

it.each([{ microfrontends: { enabled: false } }, { retiredClusters: ['lab'] }])(
  'forgets at once under %j',
  async capstan => {
    expect((await writer({ capstan })).stored()).toBeUndefined();
  },
);
