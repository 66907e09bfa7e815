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

it('counts the stable side until a canary is promoted', () => {
  const rollout = {
    strategy: 'canary',
    stable: { hash: 'a', images: ['cart:1'] },
    canary: { hash: 'b', images: ['cart:2'] },
  };
  expect(differences(['cart:2'], { images: ['cart:2'], rollout })).toEqual([
    ['cart', ['2'], ['1', '2']],
  ]);
});
