import { ConfigReader } from '@backstage/config';
import {
  parseManifests,
  repoPath,
  startControlPlane,
} from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { readCapstanConfig } from '../config/readCapstanConfig';
import { GraphService } from '../graph/GraphService';
import {
  entry,
  locator,
  mirrorWith,
  namespaceObject,
  until,
} from '../mirror/__testUtils__/harness';
import { OperatorIndexService } from './OperatorIndexService';

const CERTIFICATES = 'certificates.cert-manager.io';
const certificate = (namespace: string) => ({
  apiVersion: 'cert-manager.io/v1',
  kind: 'Certificate',
  metadata: {
    namespace,
    name: 'tls',
    annotations: { 'farm.io/component': 'cart' },
  },
});

let plane;
beforeAll(async () => {
  plane = await startControlPlane({ name: 'lab' });
  const schema = { openAPIV3Schema: { type: 'object' } };
  await plane.admin.apply([
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: CERTIFICATES },
      spec: {
        group: 'cert-manager.io',
        scope: 'Namespaced',
        names: { kind: 'Certificate', plural: 'certificates' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    },
    namespaceObject('shop'),
    certificate('shop'),
    certificate('default'),
  ]);
});
afterAll(() => plane?.stop());

async function start(access, capstan) {
  const { token, user } = await plane.capstanToken(access);
  const kubernetes = locator(entry(plane, token));
  const { mirror, logs } = await mirrorWith({ kubernetes, capstan });
  const config = readCapstanConfig(new ConfigReader({ capstan }));
  const graph = new GraphService(mirror, config.workloads, console);
  const operators = new OperatorIndexService(mirror, graph, config);
  const usedIn = () =>
    operators.instances
      .linkedTo('component:default/cart', [])
      .map(tie => tie.instance.namespace);
  return { operators, mirror, logs, user, usedIn };
}

const faultsOf = mirror =>
  mirror.sources().filter(it => !['live', 'not-installed'].includes(it.state));

it('attributes by group with the required rights alone, and reports no fault', async () => {
  const { operators, mirror, logs } = await start(
    { serviceAccount: 'plain' },
    {},
  );
  await until(() => {
    const cluster = operators.cluster('lab');
    expect(cluster.crds().get(CERTIFICATES).evidence.type).toBe('well-known');
    expect(cluster.instanceSources(CERTIFICATES)).toMatchObject([
      { state: 'forbidden' },
    ]);
    expect(faultsOf(mirror)).toEqual([]);
  });
  expect(logs.filter(line => line.startsWith('warn'))).toEqual([]);
});

it('asks for nothing cluster-wide when limited to namespaces', async () => {
  const namespaces = ['shop'];
  const { operators, mirror, user } = await start(
    { namespaces },
    { namespaces },
  );
  await until(() => {
    expect(operators.cluster('lab').isWatched).toBe(false);
    expect(faultsOf(mirror)).toEqual([]);
  });
  const asked = plane.requests(user).map(it => it.resource);
  expect(asked).toContain('deployments');
  expect(asked).not.toContain('customresourcedefinitions');
});

it('reads CRDs, and the instances of those namespaces, after opting in', async () => {
  const namespaces = ['shop'];
  const text = readFileSync(
    repoPath('deploy/opt-in/operators-namespaced.yaml'),
    'utf8',
  );
  for (const object of parseManifests(text)) {
    if (object.kind.startsWith('Role')) object.metadata.namespace = 'shop';
    await plane.admin.apply(object);
  }
  const { mirror, usedIn } = await start(
    { namespaces },
    { namespaces, operators: { namespaceLimitedClusters: true } },
  );
  await until(() => {
    expect(usedIn()).toEqual(['shop']);
    expect(faultsOf(mirror)).toEqual([]);
  });
});
