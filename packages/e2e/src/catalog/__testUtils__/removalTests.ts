import {
  type ControlPlane,
  installStandInCrds,
  repoPath,
  startControlPlane,
  waitFor,
} from '@capstan-gitops/devcluster';
import {
  manifestsIn,
  resource,
} from '../../microfrontends/__testUtils__/polyfeaLab';
import { placementsOf } from './catalogStack';
import { catalogInfo, entity, namespace, workload } from './manifests';
import { untilOlder } from './untilOlder';

const READER = 'a-token-that-may-only-read-clusters';
const CRD = 'certificates.cert-manager.io';
const NAMES = Array.from({ length: 12 }, (_, index) => `restored-${index}`);

const until = (check: () => Promise<unknown>) =>
  waitFor(check, { timeoutMs: 60_000 });

/** Loses things in the stack's `staging`, and replaces its cluster `other`, which has the component `one`. */
export function removalTests(stack, other: string, reading) {
  const admin = () => stack.clusters.staging.admin;
  const holds = async () => (await stack.json('/api/capstan/holds')).holds;
  const uidsOf = (refs: string[]) =>
    Promise.all(refs.map(async ref => (await stack.get(ref)).metadata.uid));
  const logged = (...words: string[]) =>
    stack.backstage
      .logs()
      .split('\n')
      .filter(line => words.every(word => line.includes(word)));

  let replacement: ControlPlane;
  afterAll(() => replacement?.stop());

  it('gives an entity that returns with its Namespace its seniority and its file', async () => {
    const description = 'The last good one';
    await stack.git.commit({
      'atlas.yaml': catalogInfo(
        entity('Component', 'atlas', { owner: 'retail' }, { description }),
      ),
    });
    const url = stack.git.fileUrl('atlas.yaml');
    const atlas = workload('maps/atlas', {
      component: 'atlas',
      'catalog-url': url,
    });
    const elder = workload('maps/globe', { component: 'globe', type: 'elder' });
    const maps = namespace('maps', { owner: 'retail' });
    await untilOlder((await admin().apply([maps, atlas, elder]))[2]);
    const [, junior] = await admin().apply([
      namespace('charts', { owner: 'retail' }),
      workload('charts/globe', { component: 'globe', type: 'junior' }),
    ]);
    await stack.eventually('atlas', { metadata: { description } });
    await stack.eventually('globe', found => {
      expect(placementsOf(found)).toHaveLength(2);
      expect(found.spec.type).toBe('elder');
    });
    await untilOlder(junior);

    // With no controller manager, this does the namespace controller's work.
    for (const object of [maps, atlas, elder]) await admin().delete(object);
    await admin().request('PUT', '/api/v1/namespaces/maps/finalize', {
      body: { ...(await admin().get(maps)), spec: {} },
    });
    await stack.gone('atlas');
    await stack.eventually('globe', { spec: { type: 'junior' } });
    await stack.git.commit({ 'atlas.yaml': '{ not yaml' });

    await admin().apply([maps, atlas, elder]);
    await stack.eventually('globe', { spec: { type: 'elder' } });
    await stack.eventually('atlas', { metadata: { description } });
    for (const object of [atlas, elder, junior]) await admin().delete(object);
    await stack.gone('atlas');
    await stack.gone('globe');
  });

  it('holds what an emptied or replaced cluster lost, through a restart, until it returns or is confirmed', async () => {
    const workloads = NAMES.map(name =>
      workload(`shop/${name}`, { component: name, owner: 'retail' }),
    );
    const microFrontend = resource('MicroFrontend', 'shop/banner', {
      service: { uri: 'https://banner.example.com' },
      modulePath: 'index.js',
    });
    await admin().apply(manifestsIn(repoPath('deploy/crds/namespaced-class')));
    await installStandInCrds(stack.clusters.staging, [
      {
        apiVersion: 'cert-manager.io/v1',
        kind: 'Certificate',
        plural: 'certificates',
      },
    ]);
    await admin().apply([...workloads, microFrontend]);
    const refs = [...NAMES, `api:default/${CRD}`, 'cert-manager', 'banner'];
    for (const ref of refs) await stack.eventually(ref);
    const uids = await uidsOf([...refs, 'one']);

    await Promise.all(
      [
        ...workloads,
        microFrontend,
        {
          apiVersion: 'apiextensions.k8s.io/v1',
          kind: 'CustomResourceDefinition',
          metadata: { name: CRD },
        },
      ].map(object => admin().delete(object)),
    );
    await until(async () =>
      expect(await holds()).toMatchObject([
        { cluster: 'staging', entities: refs.length },
      ]),
    );
    const [hold] = await holds();
    expect(Date.parse(hold.until) - Date.parse(hold.since)).toBe(3_600_000);
    expect(logged('staging: removals are on hold', hold.until)).toHaveLength(1);
    expect(await reading('catalog_held_entities', 'staging')).toBe(refs.length);

    replacement = await startControlPlane({ name: other });
    const { token } = await replacement.capstanToken();
    stack.locators[other] = replacement.locatorEntry(token);
    const tokens = [
      { options: { token: stack.backstage.token, subject: 'operator' } },
      {
        options: { token: READER, subject: 'reader' },
        accessRestrictions: [
          { plugin: 'capstan', permission: 'capstan.clusters.read' },
        ],
      },
    ];
    await stack.backstage.kill();
    await stack.backstage.restart({
      config: stack.config({
        backend: {
          auth: {
            externalAccess: tokens.map(it => ({ type: 'static', ...it })),
          },
        },
        capstan: { removal: { graceSeconds: 8 } },
        host: { ownersOnly: true },
      }),
    });
    // One entity is far from a mass loss: only the cluster's identity holds it.
    await until(async () =>
      expect(await holds()).toMatchObject([
        { cluster: other, reason: expect.stringContaining('kube-system') },
        hold,
      ]),
    );
    expect((await stack.deployments(NAMES[0])).placements).toEqual([
      {
        cluster: 'staging',
        namespace: 'shop',
        kind: 'Deployment',
        name: NAMES[0],
        environment: 'staging',
        linkedBy: 'annotation',
        images: [],
        health: 'unknown',
        held: true,
        observed: false,
        stale: {
          since: hold.since,
          reason: expect.stringContaining(hold.reason),
        },
      },
    ]);
    for (const name of ['banner', 'cert-manager']) {
      const path = `/api/capstan/entities/component/default/${name}/holds`;
      expect(await stack.json(path)).toEqual({ holds: [hold] });
    }

    const confirm = async (id: string, as?: string) => {
      const response = await stack.backstage.fetch(
        `/api/capstan/holds/staging/${id}/confirm`,
        { method: 'POST', token: as },
      );
      return `${response.status} ${(await response.json()).error?.message}`;
    };
    const user = await stack.backstage.signIn('retail-dev');
    expect(await confirm(hold.id, READER)).toMatch(/^403.*removal\.confirm/);
    expect(await confirm(hold.id, user)).toMatch(/^403.*entity\.delete/);
    expect(await confirm('earlier')).toMatch(/^409.*no hold earlier/);
    expect(
      await stack.json('/api/capstan/holds', { token: user }),
    ).toMatchObject({ mayConfirm: false });
    for (const as of [user, undefined]) {
      const { status } = await stack.backstage.fetch(
        `/api/catalog/capstan/holds/staging/${hold.id}`,
        { method: 'POST', token: as },
      );
      expect(status).toBe(403);
    }

    await admin().apply(workloads.slice(0, 6));
    await until(async () =>
      expect((await holds())[1].entities).toBe(refs.length - 6),
    );
    expect(await uidsOf([...refs, 'one'])).toEqual(uids);

    // Meanwhile a workload is deleted and created again, within its grace.
    await admin().delete(workloads[0]);
    await until(async () =>
      expect((await stack.deployments(NAMES[0])).placements).toEqual([]),
    );
    await admin().apply(workloads[0]);

    expect(await confirm(hold.id)).toMatch(/^202/);
    for (const ref of refs.slice(6)) await stack.gone(ref);
    expect(await uidsOf([...refs.slice(0, 6), 'one'])).toEqual([
      ...uids.slice(0, 6),
      uids.at(-1),
    ]);
    await until(async () => {
      expect(await holds()).toMatchObject([{ cluster: other }]);
      expect(await reading('catalog_held_entities', 'staging')).toBe(0);
      expect(await reading('catalog_removals_total')).toBe(refs.length - 6);
    });
    expect(logged('Removed from the catalog', NAMES[11])).toHaveLength(1);
    for (const words of [
      ['succeeded', 'operator', hold.id],
      ['failed', 'user:default/retail-dev'],
    ])
      expect(logged('capstan.removal-confirm', ...words)).toHaveLength(1);
  }, 300_000);
}
