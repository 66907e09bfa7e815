import {
  crd,
  grant,
  hook,
  installsOf,
  object,
  running,
} from './__testUtils__/cluster';
import { acrossClusters } from './attribution/acrossClusters';
import { upgradeConcerns } from './upgrades';

const PATH = 'acme-system/acme-controller-manager';
const STATUS = { apiGroups: ['acme.io'], resources: ['widgets/status'] };
const widgets = crd('widgets.acme.io', 'Widget');
const remains = [widgets, ...grant(PATH, STATUS)];
const READY = { replicas: 1, updatedReplicas: 1, readyReplicas: 1 };
const STALLED = {
  ...READY,
  replicas: 2,
  conditions: [{ type: 'Progressing', status: 'False', reason: 'TooSlow' }],
};

const templateOf = (containers: object) => ({
  spec: {
    serviceAccountName: PATH.split('/')[1],
    containers: Object.entries(containers).map(([name, image]) => ({
      name,
      image,
    })),
  },
});
const manager = (
  containers,
  status: object = READY,
  spec = {},
  kind = 'Deployment',
) =>
  object(kind, PATH, {
    spec: { template: templateOf(containers), ...spec },
    status,
  });
const replicaSet = (containers, availableReplicas: number) =>
  object('ReplicaSet', `${PATH}-x`, {
    spec: { template: templateOf(containers) },
    status: { availableReplicas },
  });
const judge = (...objects) => installsOf([...remains, ...objects])[0];

describe('the version', () => {
  it.each([
    [{ logs: 'fluent-bit:3.1.0', manager: 'op:1.0.0' }],
    [{ proxy: 'acme-operator/kube-rbac-proxy:v0.8.0', main: 'op:v1.0.0' }],
    [{ logs: 'fluent-bit:3.1.0', main: 'host:5000/x-operator:1.0.0' }],
    [{ logs: 'fluent-bit:3.1.0', acme: 'op:1.0.0@sha256:ab' }],
    [{ main: 'op:1.0.0', logs: 'fluent-bit:3.1.0' }],
  ])("is the manager's among %j", containers => {
    expect(judge(manager(containers)).packages[0].version).toBe('1.0.0');
  });

  it('is the one that serves while an upgrade is stuck, so the drift stays', () => {
    const next = { logs: 'fluent-bit:3.1.0', manager: 'op:2.0.0' };
    const production = judge(
      manager(next, STALLED),
      replicaSet(next, 0),
      replicaSet({ manager: 'op:1.0.0' }, 1),
    );
    expect(production).toMatchObject({
      health: 'degraded',
      packages: [{ version: '1.0.0', wantedVersion: '2.0.0' }],
      managers: [{ images: ['op:1.0.0'], wantedImages: Object.values(next) }],
    });
    const concerns = upgradeConcerns([
      { ...judge(manager(next)), cluster: 'staging' },
      { ...production, cluster: 'production' },
    ]);
    expect(concerns.map(it => it.message)).toEqual([
      'The upgrade to 2.0.0 has failed: TooSlow.',
      'Releases differ: 2.0.0 in staging; 1.0.0 in production.',
    ]);
  });

  it.each([
    ['no pod is ready', { ...READY, readyReplicas: 0 }],
    ['old pods serve and their ReplicaSet cannot be read', STALLED],
  ])('is only wanted when %s', (_, status) => {
    const [found] = judge(manager({ manager: 'op:2.0.0' }, status)).packages;
    expect([found.version, found.wantedVersion]).toEqual([undefined, '2.0.0']);
  });
});

describe('a manager', () => {
  const image = { manager: 'op:1.0.0' };
  const GONE = `A manager is gone: nothing runs as the ServiceAccount ${PATH}.`;

  it('that is scaled to zero degrades its operator', () => {
    expect(judge(manager(image, {}, { replicas: 0 }))).toMatchObject({
      health: 'degraded',
      findings: [`Deployment ${PATH} is scaled to zero.`],
    });
  });

  it('that cannot be read now is not healthy', () => {
    const objects = [...remains, manager(image)];
    expect(installsOf(objects)[0].health).toBe('healthy');
    expect(installsOf(objects, { knows: () => false })[0].health).toBe(
      'unknown',
    );
  });

  it('that is deleted leaves the same operator, degraded', () => {
    expect(judge(manager(image)).id).toBe('acme');
    expect(judge()).toMatchObject({
      id: 'acme',
      health: 'degraded',
      findings: [GONE],
    });
  });

  it("that is deleted is not replaced by its webhook's server", () => {
    const path = 'acme-system/acme-webhook';
    const [server, service] = running(path);
    expect(
      judge({ ...server, status: READY }, service, hook(path, ['acme.io'])),
    ).toMatchObject({ id: 'acme', health: 'degraded' });
  });

  it('that is deleted is missed beside the other controllers of a well-known operator', () => {
    const rule = {
      apiGroups: ['argoproj.io'],
      resources: ['applications/status'],
    };
    const [server] = running('cd/argocd-server');
    const [{ findings }] = installsOf([
      crd('applications.argoproj.io', 'Application'),
      { ...server, status: READY },
      grant('cd/argocd-server', rule),
      grant('cd/argocd-application-controller', rule, { local: true }),
    ]);
    expect(findings).toEqual([
      expect.stringContaining('application-controller'),
    ]);
  });

  it('that served a webhook for all kinds is missed', () => {
    const deserted = hook('acme-system/acme-webhook', ['*']);
    expect(judge(manager(image), deserted).health).toBe('degraded');
    const foreign = hook('acme-system/other-webhook', ['*']);
    expect(judge(manager(image), foreign).health).toBe('healthy');
  });

  it.each([
    ['keeper/keeper', []],
    ['tools/keeper', [hook('tools/check', ['acme.io'])]],
  ])('that is deleted is known by its account %s', (account, more) => {
    expect(installsOf([widgets, grant(account, STATUS), more])).toMatchObject([
      { id: 'keeper', health: 'degraded' },
    ]);
  });

  it('is not missed for the account of a pipeline, or of a DaemonSet', () => {
    expect(installsOf([widgets, grant('ci/deployer', STATUS)])).toMatchObject([
      { id: 'acme.io', health: 'unknown' },
    ]);
    expect(judge(manager(image, {}, {}, 'DaemonSet')).health).toBe('unknown');
  });

  it('that left nothing behind is missed if another cluster has it', () => {
    expect(installsOf([widgets], { runsIn: 'staging' })).toMatchObject([
      { health: 'degraded', findings: [expect.stringContaining('in staging')] },
    ]);
  });
});

it('gives a CRD without a manager the operator that it has elsewhere', () => {
  const copy = (cluster, evidence, id, group = 'acme.io') => ({
    cluster,
    name: `things.${group}`,
    group,
    evidence,
    operator: { id },
  });
  const shared = 'gateway.networking.k8s.io';
  const copies = [
    copy('a', 'labels', 'weak'),
    copy('b', 'olm', 'strong'),
    copy('c', 'group', 'acme.io'),
    copy('d', 'unused-account', 'guess'),
    copy('a', 'olm', 'mesh', shared),
    copy('b', 'group', shared, shared),
  ];
  const expected = ['weak', 'strong', 'strong', 'strong', 'mesh', shared];
  const idsOf = all => acrossClusters(all).map(it => it.operator.id);
  expect(idsOf(copies)).toEqual(expected);
  expect(idsOf(copies.toReversed())).toEqual(expected.toReversed());
});
