import { ConfigReader } from '@backstage/config';
import { readCapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  evaluateRegistry,
  polyfeaKinds,
} from '@capstan-gitops/core/microfrontends';
import { graceless } from '../removal/__testUtils__/graceless';
import { loadMap } from '../store/__testUtils__/memoryTable';
import { followRegistrations } from './followRegistrations';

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

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** A new leader, with what an earlier one stored. `items` is the cluster's own answer. */
async function leader({ capstan = {}, items = [] } = {}) {
  const config = readCapstanConfig(new ConfigReader({ capstan }));
  const stored = await loadMap([[KEY, REMEMBERED]]);
  const mirror = { request: async () => ({ status: 200, body: { items } }) };
  const { context, step } = await graceless(mirror, config.retiredClusters);
  let cluster;
  const read = followRegistrations({
    config,
    context,
    stored,
    entityRefOf: () => undefined,
    onDetailDue: () => read(cluster),
    onChange() {},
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
      read(cluster);
      await step();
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
    const { see, stored } = await leader({ items });
    await see([], { MicroFrontend: state });
    expect(stored()).toEqual(expected);
  },
);

it("keeps a Service's selector until a live list says otherwise", async () => {
  const { see, stored } = await leader();
  await see([RAW], { Service: 'forbidden' });
  expect(stored().service).toEqual(REMEMBERED.service);
  await see([RAW]);
  expect(stored().service.selector).toBeUndefined();
});

it.each([{ microfrontends: { enabled: false } }, { retiredClusters: ['lab'] }])(
  'forgets at once under %j',
  async capstan => {
    expect((await leader({ capstan })).stored()).toBeUndefined();
  },
);
