import { workload } from '../catalog/__testUtils__/manifests';
import {
  DONE,
  fluxActionLab,
  fluxObject,
  holding,
  idOf,
  labelsFrom,
  postAction,
  ready,
  refused,
  REQUESTED_AT,
} from '../flux/__testUtils__/actionLab';
import { actionRoles, application } from '../rollouts/__testUtils__/argo';

const RESET_AT = 'reconcile.fluxcd.io/resetAt';
const RUNNING = ['reconcile', 'suspend'];
const LODGER = 'shop_lodger_apps_Deployment';

const { stack, admin, deliver, requestOf, answer } = fluxActionLab();

const refTo = ({ kind, metadata: { namespace, name } }) => ({
  kind,
  namespace,
  name,
});

async function source(kind, path, spec = {}) {
  const object = fluxObject(kind, path, {
    url: 'https://a.example/b',
    ...spec,
  });
  await admin().apply(object);
  return object;
}

const fetching = words => ({
  offers: [{ effect: expect.stringContaining(words) }, {}],
});

const auditOf = name =>
  stack.backstage
    .logs()
    .split('\n')
    .filter(it => it.includes('delivery-action') && it.includes(`"${name}"`));

describe('reconcile', () => {
  it('has the source fetched first, and goes on although that changed the inventory', async () => {
    const git = await source('GitRepository', 'flux-system/first');
    const it = await deliver('first', {
      spec: { sourceRef: refTo(git) },
      others: ['shop_settings__ConfigMap'],
    });
    const seen = await it.shown(
      fetching(
        'Flux fetches the GitRepository flux-system/first. Then it applies all of first',
      ),
    );
    expect(seen.offers[0].effect).toContain(
      'It also holds ConfigMap settings. Whatever else uses that source',
    );
    const [result] = await Promise.all([
      it.post('reconcile', seen),
      answer(git, {}, async () => {
        expect(await requestOf(it.object)).toBeUndefined();
        await it.change({ status: holding('shop_first_apps_Deployment') });
      }),
    ]);
    expect(result).toEqual(DONE);
    expect((await it.stored()).metadata.annotations).toEqual({
      [REQUESTED_AT]: expect.any(String),
    });
    expect(auditOf('first').at(-1)).toMatch(
      /^(?=.*succeeded)(?=.*retail-dev).*GitRepository flux-system\/first/,
    );
  });

  it('acts once for a double click, and is not put off by a routine run', async () => {
    const it = await deliver('twice');
    const seen = await it.offering(RUNNING);
    await it.change({ status: ready('Unknown', 'Progressing') });
    const answers = await Promise.all([
      it.post('reconcile', seen),
      it.post('reconcile', seen),
    ]);
    expect(answers.sort()).toEqual([DONE, refused(409, 'has changed')]);
  });

  it('retries a stalled HelmRelease, after its repository and then its chart', async () => {
    const index = await source('HelmRepository', 'flux-system/charts');
    const chart = await source('HelmChart', 'flux-system/shop-stalled', {
      sourceRef: refTo(index),
    });
    const it = await deliver('stalled', {
      kind: 'HelmRelease',
      space: 'shop',
      spec: {
        chart: { spec: { chart: 'app', sourceRef: refTo(index) } },
        values: { password: 'hunter2-of-values' },
      },
      status: {
        helmChart: 'flux-system/shop-stalled',
        conditions: [
          ...ready('False', 'UpgradeFailed').conditions,
          { type: 'Stalled', status: 'True', reason: 'RetriesExceeded' },
        ],
      },
    });
    const seen = await it.shown(
      fetching('HelmChart flux-system/shop-stalled. Then it forgets'),
    );
    const [result] = await Promise.all([
      it.post('reconcile', seen),
      answer(index, {}, async () =>
        expect(await requestOf(chart)).toBeUndefined(),
      ).then(() => answer(chart)),
    ]);
    expect(result).toEqual(DONE);
    const { annotations } = (await it.stored()).metadata;
    expect(annotations).toEqual({
      [REQUESTED_AT]: expect.any(String),
      [RESET_AT]: annotations[REQUESTED_AT],
    });
    expect(auditOf('stalled').at(-1)).toContain('succeeded');
    expect(stack.backstage.logs()).not.toContain('hunter2-of-values');
  });

  it('stops at a source that fails, and audits that the source was asked', async () => {
    const git = await source('GitRepository', 'flux-system/down');
    const it = await deliver('down', { spec: { sourceRef: refTo(git) } });
    const seen = await it.shown(fetching('Flux fetches'));
    const [result] = await Promise.all([
      it.post('reconcile', seen),
      answer(git, ready('False', 'GitOperationFailed')),
    ]);
    expect(result).toEqual(refused(503, 'down failed to fetch'));
    expect(await requestOf(it.object)).toBeUndefined();
    expect(auditOf('down').at(-1)).toMatch(/^(?=.*failed).*alsoPatched/);
  });

  it('goes on without a source that does not answer', async () => {
    const git = await source('GitRepository', 'flux-system/silent');
    const it = await deliver('silent', { spec: { sourceRef: refTo(git) } });
    const seen = await it.shown(fetching('Flux fetches'));
    expect(await it.post('reconcile', seen)).toEqual(DONE);
    expect(await requestOf(git)).toBeDefined();
    expect(await requestOf(it.object)).toBeDefined();
  }, 60_000);

  it('is refused if the object is suspended during the fetch', async () => {
    const git = await source('GitRepository', 'flux-system/raced');
    const it = await deliver('raced', { spec: { sourceRef: refTo(git) } });
    const seen = await it.shown(fetching('Flux fetches'));
    const [result] = await Promise.all([
      it.post('reconcile', seen),
      answer(git, {}, () => it.change({ spec: { suspend: true } })),
    ]);
    expect(result).toEqual(refused(409, 'has changed'));
    expect(await requestOf(it.object)).toBeUndefined();
  });

  it.each([
    ['frozen', 'GitRepository', { suspend: true }, ready()],
    ['generated', 'ExternalArtifact', {}, ready()],
    ['denied', 'GitRepository', {}, ready('False', 'AccessDenied')],
    ['untried', 'GitRepository', {}, { conditions: [] }],
  ])(
    "leaves alone another team's source that is %s",
    async (name, kind, spec, status) => {
      const theirs = await source(kind, `till/${name}`, spec);
      const it = await deliver(name, {
        space: 'shop',
        spec: { sourceRef: refTo(theirs) },
        status,
      });
      const seen = await it.shown(fetching('is not fetched first'));
      expect(await it.post('reconcile', seen)).toEqual(DONE);
      expect(await requestOf(theirs)).toBeUndefined();
    },
  );
});

describe('suspend and resume', () => {
  it('set and remove the field for the owner alone, and a suspended object is not reconciled', async () => {
    const it = await deliver('paused', { spec: { path: './a' } });
    const running = await it.offering(RUNNING);
    expect((await it.post('suspend', running, 'payments'))[0]).toBe(403);
    expect(await it.post('resume', running)).toEqual(
      refused(409, 'does not apply'),
    );
    expect(await it.post('suspend', running)).toEqual(DONE);
    expect((await it.stored()).spec).toEqual({ path: './a', suspend: true });

    const suspended = await it.offering(['resume'], {
      actionsWithheld: 'Flux does not reconcile a suspended Kustomization.',
    });
    expect(await it.post('reconcile', suspended)).toEqual(
      refused(409, 'suspended'),
    );
    expect(await it.post('resume', running)).toEqual(
      refused(409, 'has changed'),
    );
    expect(await it.post('resume', suspended)).toEqual(DONE);
    expect((await it.stored()).spec).toEqual({ path: './a' });
  });

  it('are not offered while a parent would put the field back', async () => {
    const child = fluxObject('Kustomization', 'flux-system/pinned');
    const parent = fluxObject(
      'Kustomization',
      'flux-system/pinning',
      {},
      holding(idOf(child)),
    );
    await admin().apply(parent);
    const it = await deliver('pinned', { spec: { suspend: false } });
    await it.change({
      metadata: {
        labels: labelsFrom(parent),
        managedFields: [
          {
            manager: 'kustomize-controller',
            operation: 'Apply',
            fieldsV1: { 'f:spec': { 'f:suspend': {} } },
          },
        ],
      },
    });
    const seen = await it.offering(['reconcile']);
    expect(await it.post('suspend', seen)).toEqual(
      refused(409, 'Git sets spec.suspend of pinned'),
    );

    await admin().patch(parent, { spec: { suspend: true } });
    expect((await it.offering(RUNNING)).offers[1].effect).toContain(
      'The Kustomization pinning applies pinned, and undoes this if Git sets spec.suspend.',
    );
  });

  it('are not offered on an object that is being deleted', async () => {
    const it = await deliver('doomed');
    await it.change({
      metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' },
    });
    const seen = await it.withheld('being deleted');
    expect(await it.post('suspend', seen)).toEqual(refused(409, 'deleted'));
  });
});

describe('the right to all that an object reaches', () => {
  async function expectRefusal(it, words) {
    const seen = await it.withheld(words);
    expect(JSON.stringify(seen)).not.toMatch(/lodger|hidden|stores/);
    const before = await it.stored();
    for (const action of ['reconcile', 'suspend', 'resume'])
      expect(await it.post(action, seen)).toEqual([403, seen.actionsWithheld]);
    expect(await it.stored()).toEqual(before);
    return seen;
  }

  it.each([
    ['workload', LODGER, "another team's workloads"],
    ['namespace', 'till_hidden__ConfigMap', "another team's Namespace"],
    ['cluster', '_hidden_rbac.authorization.k8s.io_ClusterRole', 'cluster'],
    ['lost', 'shop_hidden_helm.toolkit.fluxcd.io_HelmRelease', 'not found'],
    ['argo', 'shop_hidden_argoproj.io_Application', 'another tool'],
    ['garbled', 'hidden', 'cannot be read'],
  ])('is needed, except by a service: %s', async (name, id, words) => {
    const it = await deliver(`wide-${name}`, { others: [id] });
    const seen = await expectRefusal(it, words);
    expect(await it.post('suspend', seen, 'admin')).toEqual(DONE);
  });

  it('follows Kustomizations and HelmReleases to any depth, and through a cycle', async () => {
    const release = fluxObject('HelmRelease', 'shop/hidden-release');
    const root = fluxObject('Kustomization', 'shop/nested');
    const middle = fluxObject(
      'Kustomization',
      'shop/hidden-middle',
      {},
      holding(idOf(release), idOf(root)),
    );
    await admin().apply([release, middle]);
    const it = await deliver('nested', {
      space: 'shop',
      others: [idOf(middle)],
    });
    await expectRefusal(it, 'keeps no inventory');
    await admin().patch(release, { status: holding(LODGER) });
    await expectRefusal(it, "another team's workloads");
    await admin().patch(release, { status: holding('shop_a__ConfigMap') });
    expect(await it.post('suspend', await it.offering(RUNNING))).toEqual(DONE);
  });

  it('is checked in the cluster that a child deploys to', async () => {
    const remote = { kubeConfig: { secretRef: { name: 'elsewhere' } } };
    const child = fluxObject(
      'HelmRelease',
      'shop/hidden-remote',
      remote,
      holding('shop_a__ConfigMap'),
    );
    await admin().apply(child);
    const it = await deliver('outward', { others: [idOf(child)] });
    await expectRefusal(it, 'not paired');
  });

  it('cannot be used on an inventory that has grown since it was checked', async () => {
    const it = await deliver('growing');
    const seen = await it.offering(RUNNING);
    const held = holding('shop_growing_apps_Deployment', LODGER);
    stack.proxy().before(() => it.change({ status: held }), {
      when: ({ method }) => method === 'PATCH',
      times: 1,
    });
    expect(await it.post('suspend', seen)).toEqual(refused(409, 'has changed'));
    expect((await it.stored()).spec.suspend).toBeUndefined();
  });

  it("is lacking for an Application that holds Flux's objects", async () => {
    const resources = [
      ['apps', 'Deployment'],
      ['helm.toolkit.fluxcd.io', 'HelmRelease'],
    ].map(([group, kind]) => ({
      group,
      kind,
      namespace: 'shop',
      name: 'mixed',
    }));
    const destination = { name: 'in-cluster', namespace: 'shop' };
    const revision = 'a'.repeat(40);
    const mixed = application('mixed', destination, revision, resources);
    mixed.status.sync = { status: 'OutOfSync', revision };
    await admin().apply([
      mixed,
      workload('shop/mixed', {
        component: 'mixed',
        'argocd.argoproj.io/tracking-id': 'mixed:apps/Deployment:shop/mixed',
      }),
    ]);
    await stack.placement('retail', 'mixed', 'production/shop/mixed', {
      delivery: {
        offers: [],
        actionsWithheld: expect.stringContaining('holds objects of Flux'),
      },
    });
  });
});

describe('a forged label', () => {
  it('gains no action on an object that does not list the workload', async () => {
    const victim = await deliver('victim');
    const seen = await victim.offering(RUNNING);
    const labels = labelsFrom(victim.object);
    await admin().apply(
      workload('till/forger', { component: 'forger' }, { labels }),
    );
    await stack.placement('payments', 'forger', 'production/till/forger', {
      gaps: [{ state: 'unmatched' }],
    });
    const token = await stack.tokenOf('payments');
    expect(await postAction(stack, token, 'forger', 'suspend', seen)).toEqual(
      refused(404, 'has no delivery'),
    );
    expect((await victim.stored()).spec.suspend).toBeUndefined();
  });

  it('gains none on one without an inventory, even for a service', async () => {
    const it = await deliver('old', {
      kind: 'HelmRelease',
      space: 'shop',
      status: { inventory: undefined },
    });
    const seen = await it.withheld('keeps no inventory');
    expect(await it.post('suspend', seen)).toEqual(refused(403, 'not known'));
    expect(await it.post('suspend', seen, 'admin')).toEqual(
      refused(409, 'keeps no inventory'),
    );
  });
});

it("acts on a hub's object, in the version that the hub serves, once the hub grants the role", async () => {
  // Only in the hub would this be another team's.
  await admin('staging').apply(
    workload('shop/twin', { component: 'twin', owner: 'stores' }),
  );
  const it = await deliver('spoke', {
    cluster: 'staging',
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1beta2',
    spec: { kubeConfig: { secretRef: { name: 'paired' } } },
    others: ['shop_twin_apps_Deployment'],
  });
  await stack.eventually('twin');
  const seen = await it.offering(RUNNING, { cluster: 'staging' });
  expect(await it.post('suspend', seen)).toEqual(
    refused(503, 'deploy/opt-in/flux-actions.yaml'),
  );
  await admin('staging').apply(actionRoles('flux-actions'));
  expect(await it.post('suspend', seen)).toEqual(DONE);
  expect((await it.stored()).spec.suspend).toBe(true);

  await it.change({ status: holding('shop_spoke_apps_Deployment', LODGER) });
  await it.withheld("another team's workloads");
});

it("refuses while a child's inventory cannot be read", async () => {
  const child = fluxObject('HelmRelease', 'shop/unread', {}, holding());
  await admin().apply(child);
  const it = await deliver('blind', { others: [idOf(child)] });
  const seen = await it.offering(RUNNING);
  stack.proxy().answer({
    status: 503,
    when: ({ path }) => path.endsWith('/helmreleases'),
  });
  stack.proxy().cut();
  try {
    await it.withheld('Some of what it holds cannot be read now');
    expect(await it.post('suspend', seen)).toEqual(refused(403, 'not known'));
  } finally {
    await stack.proxy().restore();
    await it.offering(RUNNING);
  }
}, 60_000);

it('keeps the values that a refusal quotes out of the answer and the audit log', async () => {
  const it = await deliver('quoted', { kind: 'HelmRelease', space: 'shop' });
  const seen = await it.offering(RUNNING);
  const patched = JSON.stringify({
    spec: { values: { key: 'hunter2-quoted' } },
  });
  stack.proxy().answer({
    status: 422,
    body: { message: `patch: Invalid value: ${JSON.stringify(patched)}: no` },
    when: ({ method }) => method === 'PATCH',
    times: 1,
  });
  const result = await it.post('suspend', seen);
  expect(result).toEqual(refused(503, 'answered 422'));
  expect(auditOf('quoted').at(-1)).toContain('answered 422');
  expect(result[1] + stack.backstage.logs()).not.toContain('hunter2-quoted');
});
