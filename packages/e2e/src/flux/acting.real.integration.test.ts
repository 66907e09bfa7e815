import {
  describeWithPrograms,
  FLUX_PROGRAMS,
  startControlPlane,
  startFlux,
  waitFor,
} from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import {
  catalogInfo,
  namespace,
  workload,
} from '../catalog/__testUtils__/manifests';
import { actionRoles } from '../rollouts/__testUtils__/argo';
import { standIns } from '../routes/__testUtils__/standIns';
import {
  ALL_ACTIONS,
  DONE,
  fluxObject,
  postAction,
  refused,
  REQUESTED_AT,
} from './__testUtils__/actionLab';

const TIMEOUT_MS = 180_000;

/** Nothing that the tests see can be due to an interval. */
const manifest = (kind, path, spec) => ({
  ...fluxObject(kind, path, { interval: '24h', ...spec }),
  status: undefined,
});

const sourceRef = name => ({
  kind: 'GitRepository',
  namespace: 'flux-system',
  name,
});

const kustomization = (name, spec = {}) =>
  manifest('Kustomization', `shop/${name}`, {
    sourceRef: sourceRef(name),
    path: `./${name}`,
    prune: true,
    ...spec,
  });

const deployment = (name, replicas) => {
  const base = workload(`shop/${name}`, { component: name });
  return { ...base, spec: { ...base.spec, replicas } };
};

describeWithPrograms(FLUX_PROGRAMS, "actions, under Flux's controllers", () => {
  let flux;
  afterAll(() => flux?.stop());
  const stack = catalogStack({
    on: { ...standIns, startCluster: startControlPlane },
    clusters: ['production'],
    async prepare() {
      flux = await startFlux(stack.clusters.production);
      await admin().apply([
        namespace('flux-system'),
        namespace('shop', { owner: 'retail' }),
        ...actionRoles('flux-actions'),
      ]);
    },
    config: () => ({
      host: { ownersOnly: true },
      capstan: {
        rollouts: { actions: { enabled: true, allowDelivery: ALL_ACTIONS } },
      },
    }),
  });
  function admin() {
    return stack.clusters.production.admin;
  }

  const eventually = (object, expected) =>
    waitFor(
      async () => expect(await admin().get(object)).toMatchObject(expected),
      { timeoutMs: 60_000 },
    );
  const runs = (name, replicas) =>
    eventually(deployment(name, replicas), { spec: { replicas } });

  /** Commits the files, and has Flux follow them through a source of their own. */
  async function follow(name, files, object) {
    await stack.git.commit(files);
    const source = manifest('GitRepository', `flux-system/${name}`, {
      url: stack.git.cloneUrl,
      ref: { branch: 'main' },
    });
    await admin().apply([source, object]);
    return source;
  }

  async function shown(name, expected) {
    const token = await stack.backstage.signIn('retail-dev');
    const path = `/api/capstan/entities/component/default/${name}/deployments`;
    const delivery = await waitFor(
      async () => {
        const [placement] = (await stack.json(path, { token })).placements;
        expect(placement.delivery).toMatchObject(expected);
        return placement.delivery;
      },
      { timeoutMs: 60_000 },
    );
    return action => postAction(stack, token, name, action, delivery);
  }
  const RUNNING = {
    health: 'healthy',
    offers: [{ name: 'reconcile' }, { name: 'suspend' }],
  };
  const SUSPENDED = { offers: [{ name: 'resume' }] };

  /** Reconciles to version 2, holds back version 3 while suspended, and resumes. */
  async function expectAllObeyed(name, filesAt, object) {
    const source = await follow(name, filesAt(1), object);
    await runs(name, 1);
    await stack.git.commit(filesAt(2));
    expect(await (await shown(name, RUNNING))('reconcile')).toEqual(DONE);
    await runs(name, 2);
    const { annotations } = (await admin().get(object)).metadata;
    const lastHandledReconcileAt = annotations[REQUESTED_AT];
    expect(lastHandledReconcileAt).toBeDefined();
    await eventually(object, { status: { lastHandledReconcileAt } });

    const act = await shown(name, RUNNING);
    await waitFor(async () =>
      expect(await (await shown(name, RUNNING))('suspend')).toEqual(DONE),
    );
    expect(await act('reconcile')).toEqual(refused(409, 'suspended'));
    const commit = await stack.git.commit(filesAt(3));
    const poke = (it, token) =>
      admin().patch(it, {
        metadata: { annotations: { [REQUESTED_AT]: token } },
      });
    await poke(source, 'by a webhook');
    await eventually(source, {
      status: { artifact: { revision: `main@sha1:${commit}` } },
    });
    // A suspended object's controller still says when it has looked at it.
    await poke(object, 'by the test');
    await eventually(object, {
      status: { lastHandledReconcileAt: 'by the test' },
    });
    expect((await admin().get(deployment(name, 2))).spec.replicas).toBe(2);

    await waitFor(async () =>
      expect(await (await shown(name, SUSPENDED))('resume')).toEqual(DONE),
    );
    await runs(name, 3);
  }

  const folderAt = name => version => ({
    [`${name}/all.yaml`]: catalogInfo(deployment(name, version)),
  });
  const chartAt =
    name =>
    (version, ...more) => ({
      [`${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: ${version}.0.0\n`,
      [`${name}/templates/all.yaml`]: catalogInfo(
        deployment(name, version),
        ...more,
      ),
    });
  // No pod runs here.
  const release = name =>
    manifest('HelmRelease', `shop/${name}`, {
      chart: { spec: { chart: `./${name}`, sourceRef: sourceRef(name) } },
      install: { disableWait: true },
      upgrade: { disableWait: true },
    });

  it(
    'are obeyed by a Kustomization',
    () => expectAllObeyed('cart', folderAt('cart'), kustomization('cart')),
    TIMEOUT_MS,
  );

  it(
    'are obeyed by a HelmRelease',
    () => expectAllObeyed('search', chartAt('search'), release('search')),
    TIMEOUT_MS,
  );

  it(
    'retry a release that has stalled',
    async () => {
      await follow('stuck', chartAt('stuck')(1), release('stuck'));
      await runs('stuck', 1);
      const settings = {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { namespace: 'late', name: 'settings' },
      };
      await stack.git.commit(chartAt('stuck')(2, settings));
      expect(await (await shown('stuck', RUNNING))('reconcile')).toEqual(DONE);
      await shown('stuck', { phase: 'Stalled' });

      await admin().apply(namespace('late', { owner: 'retail' }));
      const act = await shown('stuck', {
        offers: [{ label: 'Reconcile and retry' }, {}],
      });
      expect(await act('reconcile')).toEqual(DONE);
      await shown('stuck', RUNNING);
      expect(await admin().find(settings)).toBeDefined();
    },
    TIMEOUT_MS,
  );

  it(
    'leave out a suspend that the parent would undo',
    async () => {
      const child = kustomization('pinned', {
        sourceRef: sourceRef('parent'),
        suspend: false,
      });
      const files = {
        ...folderAt('pinned')(1),
        'parent/all.yaml': catalogInfo(child),
      };
      const parent = kustomization('parent');
      await follow('parent', files, parent);
      await shown('pinned', {
        offers: [{ name: 'reconcile' }],
        actionsWithheld: expect.stringContaining('Git sets spec.suspend'),
      });

      await admin().patch(child, { spec: { suspend: true } });
      await admin().patch(parent, {
        metadata: { annotations: { [REQUESTED_AT]: 'now' } },
      });
      await eventually(child, { spec: { suspend: false } });
    },
    TIMEOUT_MS,
  );
});
