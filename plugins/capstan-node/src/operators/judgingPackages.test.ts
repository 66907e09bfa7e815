import {
  describePackage,
  InstalledPackages,
  packageFault,
} from '@capstan-gitops/core';
import fc from 'fast-check';
import {
  condition,
  object,
  ownedBy,
} from '../infrastructure/__testUtils__/manifests';
import { packageKinds } from '../providers/crossplane/packages';

const IMAGE = 'registry.example.com/provider-s3';
const HEALTHY = [condition('Installed', 'True'), condition('Healthy', 'True')];
const NOT_PULLED = [
  condition('Installed', 'False', 'UnpackingPackage', 'MANIFEST_UNKNOWN'),
];

const provider = (reference: string, conditions = HEALTHY) =>
  object('pkg.crossplane.io/v1', 'Provider', 'provider-s3', {
    spec: { package: reference },
    conditions,
  });

const revision = (tag: string, desiredState = 'Active', failure?: string) =>
  ownedBy(
    provider(''),
    object('pkg.crossplane.io/v1', 'ProviderRevision', `s3-${tag}`, {
      spec: { image: `${IMAGE}:${tag}`, desiredState },
      conditions: [
        condition('Healthy', failure ? 'False' : 'True', 'Why', failure),
      ],
    }),
  );

const runtime = (namespace: string, createdAt: string, status: object) => ({
  kind: 'Deployment',
  namespace,
  name: 's3-v1',
  createdAt,
  runtime: { owners: ['ProviderRevision-s3-v1'] },
  status,
});

function judge(raw, revisions = [], workloads = []) {
  const evidence = {
    compositionPackages: [packageKinds.packages[0].project(raw)],
    revisions: revisions.map(packageKinds.revisions[0].project),
    workloads: ({ namespace }) =>
      workloads.filter(it => (namespace ?? it.namespace) === it.namespace),
  };
  const [installed] = InstalledPackages.in(evidence).all;
  return {
    ...describePackage(installed),
    fault: packageFault(installed, evidence),
  };
}

it('shows a failed pull, with no release that runs', () => {
  expect(judge(provider(`${IMAGE}:v1`, NOT_PULLED))).toMatchObject({
    health: 'degraded',
    version: undefined,
    wantedVersion: '1',
    fault: { message: 'MANIFEST_UNKNOWN' },
  });
});

it('blames no resource on a failed upgrade, since the old release serves', () => {
  expect(
    judge(provider(`${IMAGE}:v2`, NOT_PULLED), [revision('v1')]),
  ).toMatchObject({
    health: 'healthy',
    version: '1',
    pendingUpgrade: { to: '2', failed: true, message: 'MANIFEST_UNKNOWN' },
    fault: undefined,
  });
});

it('tells an upgrade that waits to be activated from one that failed', () => {
  const inactive = [condition('Installed', 'False', 'InactivePackageRevision')];
  const revisions = [revision('v1'), revision('v2', 'Inactive')];
  expect(judge(provider(`${IMAGE}:v2`, inactive), revisions)).toMatchObject({
    pendingUpgrade: { needsApproval: true, failed: false },
  });
});

it('believes the active revision before its package has caught up', () => {
  const revisions = [
    revision('v0', 'Inactive', 'old'),
    revision('v1', 'Active', 'new'),
  ];
  expect(judge(provider(`${IMAGE}:v1`), revisions)).toMatchObject({
    health: 'degraded',
    message: 'new',
  });
});

it('finds a dead Deployment, but not in a later copy of its owner reference', () => {
  const up = { health: 'healthy', replicas: { ready: 1, desired: 1 } };
  const down = { health: 'healthy', replicas: { ready: 0, desired: 0 } };
  const faultWith = (own: object, copy: object) =>
    judge(
      provider(`${IMAGE}:v1`),
      [revision('v1')],
      [runtime('tenant', '2021', copy), runtime('system', '2020', own)],
    ).fault;
  expect(faultWith(up, down)).toBeUndefined();
  expect(faultWith(down, up).message).toBe(
    'Its Deployment system/s3-v1 is scaled to zero',
  );
});

it('blames no resource on a failed revision while the Deployment of an earlier one runs', () => {
  const ready = count => ({ replicas: { ready: count, desired: 1 } });
  const faultWith = (...workloads) =>
    judge(
      provider(`${IMAGE}:v2`),
      [revision('v1', 'Inactive'), revision('v2', 'Active', 'no CRDs')],
      workloads,
    ).fault;
  expect(faultWith(runtime('system', '2020', ready(1)))).toBeUndefined();
  expect(
    faultWith(
      runtime('system', '2020', ready(0)),
      runtime('tenant', '2021', ready(1)),
    ),
  ).toMatchObject({ message: 'no CRDs' });
});

it.each([
  [`${IMAGE}:v1.2.3`, '1.2.3'],
  [`${IMAGE}:v1.2.3@sha256:${'a'.repeat(64)}`, '1.2.3'],
  [`${IMAGE}@sha256:${'a'.repeat(64)}`, 'sha256:aaaaaaaaaaaa'],
  ['localhost:5000/provider-s3', undefined],
])('reads the version of %s', (source, wantedVersion) => {
  expect(judge(provider(source))).toMatchObject({ source, wantedVersion });
});

it('keeps no credentials of a reference, even where an error quotes it', () => {
  const noise = fc.stringMatching(/^[a-z@:/?%]{0,6}$/);
  fc.assert(
    fc.property(fc.constantFrom('', 'oci://'), noise, noise, (scheme, a, b) => {
      const reference = `${scheme}user:${a}HUNTER2${b}@${IMAGE}:v1`;
      const message = `could not parse reference: ${reference}`;
      const failed = [
        condition('Installed', 'False', 'UnpackingPackage', message),
      ];
      expect(JSON.stringify(judge(provider(reference, failed)))).not.toContain(
        'HUNTER2',
      );
    }),
    { seed: 1 },
  );
});
