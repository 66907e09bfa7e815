import { imageDifferences } from './versions';

const differences = (...environments) =>
  imageDifferences(
    environments.map((placement, index) => ({
      environment: `e${index}`,
      placements: [
        Array.isArray(placement) ? { images: placement } : placement,
      ],
    })),
  ).map(it => [it.name, ...it.environments.map(use => use.versions)]);

it('names only the images whose versions differ', () => {
  expect(
    differences(['a/cart:2', 'proxy:1', 'debug:1'], ['a/cart:1', 'proxy:1']),
  ).toEqual([['cart', ['2'], ['1']]]);
});

it('sees no difference in a registry, an order or an implied tag', () => {
  expect(
    differences(
      ['dev:5000/cart:1', 'cart:2', 'redis'],
      ['cart:2', 'live/cart:1', 'redis:latest'],
    ),
  ).toEqual([]);
});

it('tells two digests of one tag apart', () => {
  expect(differences(['cart:1@sha256:aa'], ['cart:1@sha256:bb'])).toEqual([
    ['cart', ['1@sha256:aa'], ['1@sha256:bb']],
  ]);
});

it.each([
  ['coming', false, '2 rolling out'],
  ['coming', true, '2 rolling out, partly serving'],
  ['failed', false, '2 failed'],
])('tells what serves from what is %s', (state, serves, other) => {
  const versions = {
    serving: ['cart:1', 'proxy:1'],
    next: { images: ['cart:2', 'proxy:1'], state, serves },
  };
  const groups = [{ images: ['cart:2', 'proxy:1'] }, { versions }].map(
    (placement, index) => ({
      environment: `e${index}`,
      placements: [placement],
    }),
  );
  expect(imageDifferences(groups)).toEqual([
    {
      name: 'cart',
      environments: [
        { environment: 'e0', versions: ['2'], others: [] },
        { environment: 'e1', versions: ['1'], others: [other] },
      ],
    },
  ]);
});

it('sees no difference where the same version is scaled to zero', () => {
  const next = { images: ['web:1'], state: 'idle', serves: false };
  expect(differences({ versions: { serving: [], next } }, ['web:1'])).toEqual(
    [],
  );
});
