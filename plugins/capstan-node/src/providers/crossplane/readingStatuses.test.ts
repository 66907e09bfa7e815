import {
  bucket,
  condition,
  CREATING,
  failing,
  HOURS_AGO,
  object,
  READY,
  xrd,
} from '../../infrastructure/__testUtils__/manifests';
import { crossplaneProvider } from './provider';
import { definitionVerdict, packageVerdict, resourceVerdict } from './verdicts';

const DELETED_AT = '2020-01-01T10:00:00Z';
const DELETING = { deletionTimestamp: DELETED_AT, finalizers: ['hold'] };
const PAUSED = { annotations: { 'crossplane.io/paused': 'true' } };
const [SYNCED, AVAILABLE] = READY;
const ofGeneration1 = all => all.map(it => ({ ...it, observedGeneration: 1 }));

describe('a claim, a composite or a managed resource', () => {
  it.each<[string, object[], object, object]>([
    ['that is ready', READY, {}, { health: 'healthy', since: HOURS_AGO }],
    [
      'that is being made',
      CREATING,
      {},
      { health: 'progressing', phase: 'Creating' },
    ],
    [
      'of which no controller reports',
      [],
      {},
      { health: 'progressing', since: '2020-01-01T08:00:00Z' },
    ],
    [
      'that is ready but not synced',
      [failing('denied')[0], AVAILABLE],
      {},
      { health: 'degraded', message: 'denied' },
    ],
    [
      'that has become unavailable',
      [SYNCED, condition('Ready', 'False', 'Unavailable')],
      {},
      { health: 'degraded', message: 'It exists, but is unavailable.' },
    ],
    [
      'whose asynchronous creation failed',
      [
        ...CREATING,
        condition('LastAsyncOperation', 'False', 'ApplyFailure', 'quota'),
      ],
      {},
      { health: 'degraded', message: 'quota' },
    ],
    [
      'with two errors',
      [
        ...failing('denied'),
        condition('LastAsyncOperation', 'False', 'ApplyFailure', 'quota'),
      ],
      {},
      { message: 'denied\nquota' },
    ],
    [
      'that waits for another',
      failing(
        'cannot resolve references: mg.Spec.ForProvider.VPCID: referenced field was empty (referenced resource may not yet be ready)',
      ),
      {},
      { health: 'progressing' },
    ],
    [
      'that is throttled while it waits',
      [
        ...CREATING,
        condition(
          'Responsive',
          'False',
          'WatchCircuitOpen',
          'Too many watch events',
        ),
      ],
      {},
      { health: 'progressing', message: 'Too many watch events' },
    ],
    [
      'that is throttled, and ready',
      [...READY, condition('Responsive', 'False')],
      {},
      { health: 'healthy' },
    ],
    [
      'that was ready before an edit',
      ofGeneration1(READY),
      { generation: 2 },
      {
        health: 'progressing',
        message: 'Waiting for the controller to see the change',
      },
    ],
    [
      'that failed before an edit',
      ofGeneration1(failing('old-value is refused')),
      { generation: 2 },
      { health: 'degraded', message: expect.not.stringContaining('old-value') },
    ],
    [
      'whose Ready alone is older',
      [{ ...SYNCED, observedGeneration: 2 }, ...ofGeneration1([AVAILABLE])],
      { generation: 2 },
      { health: 'healthy' },
    ],
    [
      'whose provider tells no generation',
      READY,
      { generation: 9 },
      { health: 'healthy' },
    ],
    [
      'that says Ready while its deletion is held up',
      READY,
      DELETING,
      {
        health: 'progressing',
        phase: 'Deleting',
        message: 'Its deletion waits for hold.',
        since: DELETED_AT,
      },
    ],
    [
      'whose deletion fails',
      failing('not empty'),
      DELETING,
      { health: 'degraded', message: 'not empty' },
    ],
    [
      'that is paused after an error',
      failing('denied'),
      PAUSED,
      { health: 'paused', message: undefined },
    ],
    [
      'that is paused and deleted',
      READY,
      { ...PAUSED, ...DELETING },
      { health: 'paused', message: expect.stringContaining('deletion') },
    ],
  ])('%s', (_, conditions: any, metadata, expected) =>
    expect(
      resourceVerdict(bucket('a/b', conditions, { metadata })),
    ).toMatchObject(expected),
  );
});

describe('an XRD', () => {
  const withClaim = xrd('XQueue', {
    claimNames: { kind: 'Queue', plural: 'queues' },
  });
  const having = (...types) => ({
    ...withClaim,
    status: { conditions: types.map(it => condition(it, 'True')) },
  });

  it.each([
    [[], 'progressing', /not Established.*Events/],
    [['Established'], 'progressing', /not Offered/],
    [['Established', 'Offered'], 'healthy', /^$/],
  ])('that is %j is %s', (types, health, message) => {
    const verdict = definitionVerdict(having(...types));
    expect(verdict.health).toBe(health);
    expect(verdict.message ?? '').toMatch(message);
  });
});

it.each([
  [[condition('Installed', 'False', 'UnpackingPackage')], 'progressing'],
  [
    [condition('Installed', 'False', 'UnpackingPackage', 'cannot unpack')],
    'degraded',
  ],
  [[condition('Installed', 'True')], 'progressing'],
  [
    [condition('Installed', 'True'), condition('Healthy', 'Unknown')],
    'progressing',
  ],
])('a package with %j is %s', (conditions, health) => {
  const raw = object('pkg.crossplane.io/v1', 'Provider', 'a', { conditions });
  expect(packageVerdict(raw).health).toBe(health);
});

describe("a schema's own fields", () => {
  const ref = {
    apiVersion: 'a.example/v1',
    kind: 'A',
    namespace: 'other',
    name: 'a',
  };
  const read = (id, spec, namespaced) =>
    crossplaneProvider.readInstance(object('x.example/v1', 'X', id, { spec }), {
      role: 'composite',
      group: 'x.example',
      kind: 'X',
      versions: ['v1'],
      namespaced,
    });

  it('give a namespaced composite no claim and no part', () =>
    expect(
      read('shop/x', { claimRef: ref, resourceRefs: [ref] }, true),
    ).toMatchObject({ claim: undefined, parts: [] }));

  it("do not hide a legacy composite's parts", () =>
    expect(
      read('x', { crossplane: { size: 1 }, resourceRefs: [ref] }, false).parts,
    ).toMatchObject([{ namespace: 'other', name: 'a' }]));
});
