import { objectKey } from '@capstan-gitops/core';
import { Subscriptions } from './Subscriptions';

const CART = 'component:default/cart';
const SHOP = 'component:default/shop';
const deployment = name => ({
  cluster: 'staging',
  namespace: 'retail',
  kind: 'Deployment',
  name,
});

function start() {
  const sent = [];
  const subscriptions = new Subscriptions({
    publish: (channel, type) => sent.push(`${type} ${channel}`),
  });
  const read = (entityRef, name) =>
    subscriptions.subscribe('deployments', {
      entityRef,
      keys: [objectKey(deployment(name))],
    });
  return { subscriptions, read, takeSent: () => sent.splice(0) };
}

afterEach(() => jest.useRealTimers());

it('tells only the entities whose last answer showed the object', () => {
  const { subscriptions, read, takeSent } = start();
  read(CART, 'cart');
  read(SHOP, 'cart');
  read(SHOP, 'shop');

  subscriptions.changed('deployments', { objects: [deployment('cart')] });
  subscriptions.changed('policy', { objects: [deployment('shop')] });

  expect(takeSent()).toEqual([
    `rollout.updated capstan:entity:${CART}`,
    `policy.updated capstan:entity:${SHOP}`,
  ]);
});

it('is silent on a topic that nobody has read, unless it is for everyone', () => {
  const { subscriptions, read, takeSent } = start();
  read(CART, 'cart');

  subscriptions.changed('resources', { objects: [deployment('cart')] });
  subscriptions.changed('environments');
  subscriptions.changed('holds');

  expect(takeSent()).toEqual(['clusters.updated capstan:holds']);
});

it('adds up the keys of the pages that share a channel', () => {
  const { subscriptions, takeSent } = start();
  subscriptions.subscribe('operators', { keys: ['a'] });
  subscriptions.subscribe('operators', { keys: ['b'] });

  subscriptions.changed('operators', { keys: ['c'] });
  expect(takeSent()).toEqual([]);
  subscriptions.changed('operators', { keys: ['a'] });
  expect(takeSent()).toEqual(['operators.updated capstan:operators']);
});

it('tells of a new digest once, whether a comparison or a reader finds it', () => {
  const { subscriptions, takeSent } = start();
  const signal = `microfrontends.updated capstan:entity:${CART}`;
  subscriptions.subscribe('microfrontends', { entityRef: CART, digest: '1' });

  subscriptions.compare('microfrontends', () => '1');
  expect(takeSent()).toEqual([]);
  subscriptions.compare('microfrontends', () => '2');
  subscriptions.compare('microfrontends', () => '2');
  expect(takeSent()).toEqual([signal]);
  subscriptions.subscribe('microfrontends', { entityRef: CART, digest: '3' });
  expect(takeSent()).toEqual([signal]);
});

it('ends a subscription five minutes after its last read', () => {
  jest.useFakeTimers();
  const { subscriptions, read, takeSent } = start();
  read(CART, 'cart');
  read(SHOP, 'shop');
  jest.advanceTimersByTime(4 * 60_000);
  read(CART, 'cart');
  jest.advanceTimersByTime(60_000);

  subscriptions.expire();
  subscriptions.changed('deployments');

  expect(takeSent()).toEqual([`rollout.updated capstan:entity:${CART}`]);
});
