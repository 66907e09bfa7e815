import fc from 'fast-check';
import { Fleet } from './__testUtils__/Fleet';
import {
  condition,
  failed,
  helmRelease,
  kustomization,
} from './__testUtils__/manifests';

const keep = (make, spec, message, metadata = {}) => {
  const conditions = [
    failed('UpgradeFailed', message),
    condition('Released', 'False', 'UpgradeFailed', message),
  ];
  return new Fleet().put(
    make('shop/cart', { spec, metadata, status: { conditions } }),
  );
};

const PLACES = [
  ['values', helmRelease, it => ({ values: { db: [{ password: it }] } })],
  [
    'a substitution',
    kustomization,
    it => ({ postBuild: { substitute: { PASSWORD: it } } }),
  ],
  [
    'a patch',
    kustomization,
    it => ({
      patches: [
        { patch: `- op: add\n  path: /data/a\n  value: ${JSON.stringify(it)}` },
      ],
    }),
  ],
  [
    'a post-renderer',
    helmRelease,
    it => ({
      postRenderers: [
        {
          kustomize: {
            patches: [{ patch: JSON.stringify({ data: { a: it } }) }],
          },
        },
      ],
    }),
  ],
  [
    'a patch of the beta',
    kustomization,
    it => ({ patchesStrategicMerge: [{ data: { a: it } }] }),
  ],
];

it.each(PLACES)(
  'keeps nothing of %s, however a message quotes it',
  (_, make, specWith) =>
    fc.assert(
      fc.property(
        fc.string({ maxLength: 30 }),
        fc.constantFrom(String, JSON.stringify, encodeURIComponent, btoa),
        fc.nat(4100),
        (tail, quote, offset) => {
          const secret = `Zq9Zq9${tail}`;
          const spec = specWith(secret);
          const annotations = {
            'kubectl.kubernetes.io/last-applied-configuration': secret,
            'example.com/copy': JSON.stringify({ spec }),
          };
          const message = `${'-'.repeat(offset)} cannot use ${quote(secret)} here`;
          expect(
            JSON.stringify(keep(make, spec, message, { annotations })),
          ).not.toMatch(/Zq|WnE5/);
        },
      ),
      { seed: 1, numRuns: 60 },
    ),
);

it.each([
  [{ pin: 4711 }, 'bad pin 4711 at line 47110', 'bad pin … at line 47110'],
  [
    { key: 'BEGIN KEY\n  c2VjcmV0\nEND KEY' },
    'cannot parse c2VjcmV0',
    'cannot parse …',
  ],
  [{ a: 'hunter2-and', b: 'and-more' }, 'got hunter2-and-more', 'got …'],
  [
    { key: 'password' },
    'data.password: Invalid value: "from-a-secret"',
    'data.…: Invalid value: …',
  ],
  [
    { url: 'postgres://app:hunter2@db/shop' },
    'dial postgres://app:hunter2@db/shop failed',
    'dial … failed',
  ],
  [
    { hook: 'https://hooks.example.com/opensesame?a=b' },
    'bad address https://hooks.example.com/opensesame?a=b',
    'bad address …',
  ],
  [
    { key: 'a\nZq9Xk7Wv5: b' },
    '.Zq9Xk7Wv5: field not declared in schema',
    '.…: field not declared in schema',
  ],
  [{ key: "ab<c'de" }, `bad "ab\\u003cc'de" or 'ab<c''de'`, `bad "…" or '…'`],
  [
    { extra: 'kind: ServiceMonitor' },
    'no matches for kind "ServiceMonitor"',
    undefined,
  ],
  [
    { name: 'cart', tag: '2.0.0', logLevel: 'error' },
    'release shop/cart with chart cart@2.0.0: error in Deployment/shop/cart',
    undefined,
  ],
])(
  'with the values %j, reads "%s" as "%s"',
  (values, message, expected = message) =>
    expect(keep(helmRelease, { values }, message).state.message).toBe(expected),
);

it('hides the values of a patch that is not YAML', () =>
  expect(
    keep(
      kustomization,
      { patches: [{ patch: 'a: [hunter2\n b: }' }] },
      'near hunter2',
    ).state.message,
  ).toBe('near …'));

it('drops a message about an earlier spec, whose values are no longer known', () => {
  for (const suspend of [false, true])
    expect(
      JSON.stringify(
        keep(helmRelease, { suspend }, 'bad hunter2', { generation: 2 }),
      ),
    ).not.toContain('hunter2');
});
