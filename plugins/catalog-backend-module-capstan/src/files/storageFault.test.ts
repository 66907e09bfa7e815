import { storageFault } from './storageFault';

const component = (metadata, spec = {}) => ({
  apiVersion: 'backstage.io/v1alpha1',
  kind: 'Component',
  metadata: { name: 'cart', ...metadata },
  spec: { owner: 'payments', ...spec },
});

it.each([
  [{ description: 'a\0b' }, {}, 'metadata.description holds a NUL character'],
  [{}, { 'a\0': 1 }, 'spec.a\\0 holds a NUL character'],
  [
    { links: [{ url: 'a' }, { URL: 'b' }] },
    {},
    'metadata.links is or has a key that differs from another only in letter case',
  ],
  [
    {},
    { dependsOn: ['resource:db', `resource:${'x'.repeat(300)}`] },
    'spec.dependsOn has a name of more than 63 characters',
  ],
  [
    { links: [{ url: 'a' }, { url: 'A' }], title: null },
    { system: `system:${'x'.repeat(63)}/${'x'.repeat(63)}` },
    undefined,
  ],
])('judges entity %#', (metadata, spec, fault) => {
  expect(storageFault(component(metadata, spec))).toBe(fault);
});
