import { Fleet } from './__testUtils__/Fleet';
import {
  A,
  appliedBy,
  B,
  bucket,
  C,
  condition,
  failed,
  gitRepository,
  inventory,
  kustomization,
  ociRepository,
  onMain,
  ready,
  running,
  workload,
} from './__testUtils__/manifests';

const cart = workload('shop/cart', appliedBy('flux-system/apps'));
const apps = (status = {}, spec = {}, metadata = {}) =>
  kustomization('flux-system/apps', { status, spec, metadata });
const fleetOf = (...objects) =>
  new Fleet([gitRepository('flux-system/ops'), ...objects]);
const read = (...objects) => fleetOf(...objects).read(cart);
const failing = (reason, message, more = {}) =>
  apps({
    conditions: [failed(reason, message)],
    lastAttemptedRevision: onMain(B),
    ...more,
  });
const run = (commit, lastReconciledStatus, more = {}) => ({
  lastReconciledStatus,
  metadata: { revision: onMain(commit) },
  ...more,
});

describe('the revision that runs', () => {
  it('is linked, without the credentials of the address', () => {
    const { status } = read(apps());
    expect(status).toMatchObject({ health: 'healthy', phase: 'Ready' });
    expect(status.sources).toEqual([
      {
        type: 'git',
        repository: 'github.com/shop/ops',
        path: './apps',
        ref: 'main',
        revision: A,
        shortRevision: 'aaaaaaa',
        url: `https://github.com/shop/ops/commit/${A}`,
      },
    ]);
  });

  it.each([
    ['BuildFailed', A],
    ['ReconciliationFailed', A],
    ['PruneFailed', B],
    ['HealthCheckFailed', B],
    ['HealthCheckCanceled', B],
  ])('after %s is %s', (reason, commit) =>
    expect(read(failing(reason, 'no')).status.sources[0].revision).toBe(commit),
  );

  it.each([
    ['Detecting drift', A],
    ['Running health checks', B],
  ])('in the step "%s" of a new commit is %s', (step, revision) => {
    const status = {
      conditions: running(step, B),
      lastAttemptedRevision: onMain(B),
    };
    expect(read(apps(status)).status).toMatchObject({
      health: 'progressing',
      sources: [{ revision }],
    });
  });

  it('is one that failed its checks, after a later one has failed to build', () => {
    const later = more =>
      failing('BuildFailed', 'no', {
        lastAttemptedRevision: onMain(C),
        ...more,
      });
    const history = [
      run(B, 'HealthCheckFailed'),
      run(A, 'ReconciliationSucceeded'),
    ];
    for (const { status } of [
      read(later({ history })),
      read(failing('HealthCheckFailed', 'no'), later({})),
    ])
      expect(status.sources[0].revision).toBe(B);
  });

  it('does not go back while only the conditions of a success are written', () => {
    const conditions = [ready(`Applied revision: ${onMain(B)}`)];
    expect(read(apps({ conditions })).status.sources[0].revision).toBe(B);
  });

  it('is the commit behind an artifact, and not that behind a newer one', () => {
    const [old, fetched] = ['1', '2'].map(
      it => `v${it}@sha256:${it.repeat(64)}`,
    );
    const metadata = {
      'org.opencontainers.image.revision': onMain(B),
      'org.opencontainers.image.source': 'git@gitlab.com:shop/ops.git',
    };
    const source = ociRepository('flux-system/ops', {
      status: { artifact: { revision: fetched, metadata } },
    });
    const sourcesAt = status =>
      read(
        source,
        apps(status, { sourceRef: { kind: 'OCIRepository', name: 'ops' } }),
      ).status.sources;
    const artifact = {
      type: 'oci',
      repository: 'ghcr.io/shop/ops',
      ref: 'v1',
      shortRevision: 'sha256:111111111111',
    };

    expect(
      sourcesAt({
        lastAppliedRevision: old,
        lastAppliedOriginRevision: onMain(A),
      }),
    ).toMatchObject([
      { type: 'git', url: `https://gitlab.com/shop/ops/-/commit/${A}` },
      artifact,
    ]);
    expect(sourcesAt({ lastAppliedRevision: old })).toMatchObject([artifact]);
    expect(sourcesAt({ lastAppliedRevision: fetched })[0].revision).toBe(B);
  });

  it('is not linked to a repository that it did not come from', () => {
    const spec = { url: 'https://github.com/shop/other' };
    const moved = (path, status) =>
      gitRepository(path, { spec, status, metadata: { generation: 2 } });
    const fetched = commit => ({
      conditions: [{ ...ready(), observedGeneration: 2 }],
      artifact: { revision: onMain(commit) },
    });
    const repositoryAfter = (...objects) =>
      read(apps(), ...objects).status.sources[0].repository;
    expect(repositoryAfter(moved('flux-system/ops', {}))).toBe(
      'github.com/shop/ops',
    );
    expect(repositoryAfter(moved('flux-system/ops', fetched(B)))).toBe(
      'github.com/shop/ops',
    );
    expect(repositoryAfter(moved('flux-system/ops', fetched(A)))).toBe(
      'github.com/shop/other',
    );

    const switched = apps(
      {},
      { sourceRef: { kind: 'GitRepository', name: 'other' } },
      { generation: 2 },
    );
    expect(
      repositoryAfter(
        moved('flux-system/other', fetched(B)),
        switched,
        switched,
      ),
    ).toBe('unknown repository');
    expect(
      repositoryAfter(moved('flux-system/other', fetched(A)), switched),
    ).toBe('github.com/shop/other');
  });

  it('is a digest for a bucket', () => {
    const spec = {
      endpoint: 'https://key:hunter2@minio.example:9000',
      bucketName: 'ops',
    };
    const { status } = read(
      bucket('flux-system/ops', { spec }),
      apps(
        { lastAppliedRevision: `sha256:${'1'.repeat(64)}` },
        { sourceRef: { kind: 'Bucket', name: 'ops' } },
      ),
    );
    expect(status.sources).toMatchObject([
      { type: 'bucket', repository: 'minio.example:9000/ops' },
    ]);
    expect(status.sources[0].url).toBeUndefined();
  });
});

describe('a routine run', () => {
  const STEPS = [
    'Fetching manifests',
    'Building manifests',
    'Detecting drift',
    'Running health checks',
  ];
  const later = { lastTransitionTime: '2026-01-01T00:10:00Z' };

  it('changes nothing that is kept of a healthy object, even on a cold start', () => {
    const history = lastReconciled => [
      run(A, 'ReconciliationSucceeded', {
        firstReconciled: '2026-01-01T00:00:00Z',
        lastReconciled,
        totalReconciliations: lastReconciled.length,
      }),
    ];
    const at = (conditions, time = '2026-01-01T00:00:00Z') =>
      apps(
        { conditions, history: history(time) },
        {},
        { resourceVersion: time },
      );
    const done = condition(
      'Ready',
      'True',
      'ReconciliationSucceeded',
      `Applied revision: ${onMain(A)}`,
    );
    const fleet = fleetOf();
    const before = fleet.put(at([done]));
    for (const step of STEPS) {
      expect(fleet.put(at(running(step, A)))).toEqual(before);
      expect(fleetOf().put(at(running(step, A)))).toEqual(before);
    }
    expect(
      fleet.put(at([{ ...done, ...later }], later.lastTransitionTime)),
    ).toEqual(before);
  });

  it.each([
    [
      'BuildFailed',
      'open /tmp/kustomization-123/apps/a.yaml: no such file',
      'open /tmp/kustomization-987/apps/a.yaml: no such file',
      2,
    ],
    [
      'HealthCheckFailed',
      "health check failed after 30.01s: timeout waiting for: [Deployment/shop/a status: 'InProgress', Deployment/shop/b status: 'InProgress']",
      "health check failed after 30.2s: timeout waiting for: [Deployment/shop/b status: 'InProgress', Deployment/shop/a status: 'InProgress']",
      4,
    ],
    [
      'ReconciliationFailed',
      'Deployment/shop/cart dry-run failed: no\nNamespace/stores created\n',
      'Deployment/shop/cart dry-run failed: no\n',
      3,
    ],
  ])(
    'changes nothing that is kept under %s',
    (reason, first, second, steps) => {
      const fleet = fleetOf();
      const before = fleet.put(failing(reason, first));
      expect(before.state.health).toBe('degraded');
      const at = conditions => fleet.put(failing('', '', { conditions }));
      for (const step of STEPS.slice(0, steps))
        expect(at(running(step, B))).toEqual(before);
      expect(at([failed(reason, second, later)])).toEqual(before);
    },
  );

  it('of a failing commit is degraded on a cold start, if the history tells', () => {
    const status = {
      conditions: running('Detecting drift', B),
      lastAttemptedRevision: onMain(B),
      history: [run(B, 'HealthCheckFailed')],
    };
    expect(read(apps(status)).status).toMatchObject({
      health: 'degraded',
      sources: [{ revision: B }],
    });
  });

  it('is not what a new commit or a new spec starts', () => {
    const broken = failing('BuildFailed', 'no');
    const fix = failing('', '', {
      conditions: running('Fetching manifests', C),
    });
    expect(read(broken, fix).status.health).toBe('progressing');
    expect(read(apps(), apps({}, {}, { generation: 2 })).status.health).toBe(
      'progressing',
    );
  });
});

describe('a failure', () => {
  it.each([
    ['BuildFailed', 'kustomize build failed', { stage: 'render' }],
    [
      'ArtifactFailed',
      'kustomization path not found: stat apps',
      { stage: 'render' },
    ],
    ['ArtifactFailed', 'GitRepository "ops" not found', { stage: 'blocked' }],
    [
      'ReconciliationFailed',
      'Deployment/shop/cart dry-run failed: denied',
      { stage: 'apply' },
    ],
    [
      'ReconciliationFailed',
      'ConfigMap/shop/cart dry-run failed: too long',
      { stage: 'blocked', blockedBy: 'the ConfigMap cart' },
    ],
  ])('%s, "%s", concerns the workload', (reason, message, failure) =>
    expect(read(failing(reason, message))).toMatchObject({
      status: {
        health: 'degraded',
        phase: 'Failed',
        message,
        error: { message },
      },
      failure: { ...failure, message, since: '2026-01-01T00:00:00Z' },
    }),
  );

  it.each([
    ['ReconciliationFailed', 'Deployment/shop/cart-v2 dry-run failed: denied'],
    ['ReconciliationFailed', 'ConfigMap/stores/till dry-run failed: denied'],
    [
      'HealthCheckFailed',
      "timeout waiting for: [Deployment/shop/cart status: 'InProgress']",
    ],
    ['PruneFailed', 'delete failed, errors: Service/shop/old delete failed'],
  ])('%s, "%s", keeps no change from the workload', (reason, message) => {
    const { status, failure } = read(failing(reason, message));
    expect(status.health).toBe('degraded');
    expect(failure).toBeUndefined();
  });

  const unreachable = gitRepository('flux-system/ops', {
    status: {
      conditions: [
        failed(
          'GitOperationFailed',
          "unable to clone 'https://bot:hunter2@github.com/shop/ops': authentication required",
        ),
      ],
    },
  });

  it('of the source shows behind a ready Kustomization', () => {
    const reading = read(unreachable, apps());
    expect(reading).toMatchObject({
      status: {
        health: 'degraded',
        phase: 'Source failing',
        message: expect.stringMatching(
          /GitRepository flux-system\/ops .* authentication required/,
        ),
        sources: [{ revision: A }],
        chain: [{ role: 'source', health: 'degraded' }],
      },
      failure: {
        stage: 'blocked',
        blockedBy: 'the GitRepository flux-system/ops',
      },
    });
    expect(JSON.stringify(reading)).not.toContain('hunter2');
  });

  it('is not one while the Kustomization is suspended', () => {
    const { status, failure } = read(unreachable, apps({}, { suspend: true }));
    expect(status).toMatchObject({
      health: 'paused',
      phase: 'Suspended',
      sources: [{ revision: A }],
    });
    expect(failure).toBeUndefined();
  });

  it('is not one of a source that is suspended or gone, but shows', () => {
    const suspended = gitRepository('flux-system/ops', {
      spec: { suspend: true },
    });
    expect(read(suspended, apps()).status).toMatchObject({
      health: 'healthy',
      message: expect.stringContaining('suspended'),
    });
    expect(new Fleet([apps()]).read(cart).status).toMatchObject({
      sources: [{ repository: 'unknown repository', revision: A }],
      chain: [{ name: 'ops', health: 'unknown' }],
    });
  });
});

describe('a dependency', () => {
  const waiting = (name, path) =>
    kustomization(`flux-system/${name}`, {
      spec: {
        dependsOn: [
          { namespace: path.split('/')[0], name: path.split('/')[1] },
        ],
      },
      status: {
        conditions: [
          failed('DependencyNotReady', `dependency '${path}' is not ready`),
        ],
      },
    });
  const broken = path =>
    kustomization(path, {
      status: {
        inventory: inventory(),
        conditions: [failed('BuildFailed', 'bad YAML')],
      },
    });
  const moved = gitRepository('flux-system/ops', {
    status: { artifact: { revision: onMain(B) } },
  });
  const apart = [
    waiting('apps', 'flux-system/db'),
    waiting('db', 'flux-system/infra'),
  ];

  it('that fails is named as the cause, through others that wait', () => {
    expect(read(moved, ...apart, broken('flux-system/infra'))).toMatchObject({
      status: {
        health: 'progressing',
        phase: 'Waiting',
        message:
          'It waits for the Kustomization flux-system/infra, which fails: bad YAML',
      },
      failure: { stage: 'blocked', message: 'bad YAML' },
    });
    expect(read(...apart, broken('flux-system/infra')).failure).toBeUndefined();
  });

  it('that was only in a routine run is no wait, unless a commit is held back', () => {
    const objects = [...apart, kustomization('flux-system/infra')];
    expect(read(...objects).status.health).toBe('healthy');
    expect(read(moved, ...objects).status.phase).toBe('Waiting');
  });

  it('of a parent is read in the same way', () => {
    const parent = waiting('root', 'flux-system/infra');
    parent.status.inventory = inventory('Kustomization/flux-system/apps');
    const child = apps({}, {}, { labels: appliedBy('flux-system/root') });
    const linkWith = dependency =>
      read(child, parent, dependency).status.chain[1];
    expect(linkWith(kustomization('flux-system/infra')).phase).toBe('Ready');
    expect(linkWith(broken('flux-system/infra')).message).toContain('bad YAML');
  });

  it('is found although a substitution repeats its name', () => {
    const object = waiting('apps', 'flux-system/cart-db');
    object.spec.postBuild = { substitute: { APP: 'cart' } };
    expect(
      read(object, broken('flux-system/cart-db')).status.message,
    ).toContain('bad YAML');
  });

  it('in another namespace is no wait during its routine run either', () =>
    expect(
      read(waiting('apps', 'infra/db'), kustomization('infra/db')).status
        .health,
    ).toBe('healthy'));

  it("is not quoted if it builds another team's repository", () => {
    const till = broken('flux-system/till');
    till.spec.sourceRef = { kind: 'GitRepository', name: 'stores' };
    const reading = () =>
      read(moved, waiting('apps', 'flux-system/till'), till);
    expect(reading().failure.blockedBy).toContain('flux-system/till');
    expect(JSON.stringify(reading())).not.toContain('bad YAML');
    till.spec.targetNamespace = 'shop';
    expect(reading().failure.message).toBe('bad YAML');
  });

  it('may be in a cycle', () =>
    expect(
      read(...apart, waiting('infra', 'flux-system/apps')).status.phase,
    ).toBe('Waiting'));

  it("in another namespace is told of in Flux's words alone", () =>
    expect(
      read(moved, waiting('apps', 'stores/till'), broken('stores/till')).status
        .message,
    ).toBe("dependency 'stores/till' is not ready"));
});
