import fc from 'fast-check';
import { frontendClass, registryOf } from '../__testUtils__/resources';
import { baseOf, chooseBase } from './chooseBase';
import { segmentsOf } from './proxyRoute';
import { externalUpstream, upstreamOf } from './upstream';

const POLICY = {
  clusterDomain: 'svc.cluster.local',
  allowedHosts: ['cdn.test', '*.assets.test', 'odd.test:8443'],
  crossNamespaceServices: true,
  addresses: [],
};
const SEEDED = { seed: 8, numRuns: 2_000 };
const paths = fc
  .array(
    fc.constantFrom(
      '.',
      '..',
      '/',
      '\\',
      '%2e',
      '%2F',
      '%5c',
      '%25',
      '2e',
      'a',
      '\t',
      ';',
      '#',
      '@',
    ),
  )
  .map(parts => parts.join(''));

it('accepts no path that leads upwards, however often it is decoded', () => {
  fc.assert(
    fc.property(paths.filter(segmentsOf), path => {
      let text = path;
      for (let round = 0; round < 5; round++) {
        const { pathname } = new URL(`http://a.test/root/${text}`);
        expect(pathname).toMatch(/^\/root\//);
        text = unescape(text);
      }
    }),
    SEEDED,
  );
});

it('makes no base that names another host', () => {
  fc.assert(
    fc.property(paths, baseUri => {
      expect(new URL(baseOf(baseUri).path, 'http://a.test').host).toBe(
        'a.test',
      );
    }),
    SEEDED,
  );
});

it.each([
  ['https://CDN.test./x', true],
  ['http://cdn.test:80', true],
  ['https://a.b.assets.test', true],
  ['https://odd.test:8443', true],
  ['https://odd.test', false],
  ['https://cdn.test:8443', false],
  ['https://assets.test', false],
  ['https://myassets.test', false],
  ['https://cdn.test.other.test', false],
  ['https://cdn.test@other.test', false],
  ['https://user@cdn.test', false],
  ['ftp://cdn.test', false],
])('allows %s: %s', (address, expected) => {
  expect(externalUpstream(address, POLICY) instanceof URL).toBe(expected);
});

it("finds a Service in the cluster's DNS, and in another namespace only if allowed", () => {
  const service = {
    type: 'cluster',
    scheme: 'http',
    name: 'web',
    namespace: 'b',
    port: 8080,
    domain: 'svc.cluster.local',
  };
  const subject = {
    object: { namespace: 'a', service },
    service: { state: 'found' },
  };
  expect(`${upstreamOf(subject, POLICY)}`).toBe(
    'http://web.b.svc.cluster.local:8080/',
  );
  expect(
    upstreamOf(subject, { ...POLICY, crossNamespaceServices: false }),
  ).toMatchObject({ status: 403 });
  expect(
    upstreamOf({ ...subject, service: { state: 'unknown' } }, POLICY),
  ).toMatchObject({ status: 404 });
});

it.each([
  ['/checkout', 'Same', 'a/shop'],
  ['https://shop.test', 'Same', 'a/shop'],
  ['/checkout', 'All', 'z/late'],
])(
  "gives a newer class at %s an older one's page only under its policy (%s)",
  (baseUri, from, expected) => {
    const registry = registryOf([
      frontendClass('a/shop', { baseUri: '/', namespacePolicy: { from } }),
      frontendClass('z/late', { baseUri }, { born: 1 }),
    ]);
    expect(
      chooseBase(registry, 'shop.test', '/checkout/pay').frontendClass.id,
    ).toBe(expected);
  },
);
