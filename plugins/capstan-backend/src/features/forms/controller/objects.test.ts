import { readResource } from './objects';

const target = {
  apiVersion: 'example.com/v1',
  group: 'example.com',
  kind: 'Service',
};

it.each([
  ['shop:example.com/Service:shop/cart', true],
  ['shop:/Service:shop/cart', false],
])(
  'with the tracking id %s, a resource is left to Argo CD: %s',
  (id, isUnmanaged) => {
    const annotations = { 'argocd.argoproj.io/tracking-id': id };
    const metadata = { namespace: 'shop', name: 'cart', annotations };
    expect(readResource(target, { metadata })).toMatchObject({ isUnmanaged });
  },
);
