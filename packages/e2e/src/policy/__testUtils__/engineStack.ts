import {
  applyGatekeeperPolicies,
  applyKyvernoPolicies,
  keepPolicyRecord,
  parseManifests,
  repoPath,
  startArgoRollouts,
  startBackstage,
  startControlPlane,
  startGatekeeper,
  startKyverno,
  startPodStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { globSync, readFileSync } from 'node:fs';

const SAMPLE = repoPath('catalog/apps/production/**/*.yaml');

/** Without what differs between runs and that nothing reads. */
function trimmed(object) {
  const { resourceVersion: _, managedFields, ...metadata } = object.metadata;
  if (object.apiVersion.startsWith('constraints.')) {
    metadata.managedFields = managedFields.map(entry => ({
      ...entry,
      fieldsV1: Object.fromEntries(
        Object.keys(entry.fieldsV1).map(key => [key, {}]),
      ),
    }));
  }
  const text = JSON.stringify({ ...object, metadata }, (key, value) => {
    if (key === 'conditions' || key === 'targets') return undefined;
    if (!value?.containers) return value;
    return {
      containers: value.containers.map(({ name, image, resources }) => ({
        name,
        image,
        resources: { limits: resources.limits },
      })),
    };
  });
  const kept = JSON.parse(text);
  return kept.kind === 'Pod' ? { ...kept, status: undefined } : kept;
}

/** The sample's production cluster under the real Kyverno, Gatekeeper and Argo Rollouts, and a Backstage. */
export function engineStack() {
  const running = [];
  let gatekeeper;
  const stack = {
    cluster: undefined,
    backstage: undefined,

    async list(resources: string, namespace?: string) {
      const scope = namespace ? ['--namespace', namespace] : ['-A'];
      const args = ['get', resources, ...scope, '--show-managed-fields'];
      const text = await stack.cluster.kubectl([...args, '-o', 'json']);
      return JSON.parse(text).items;
    },

    record: (scene: string, objects) =>
      keepPolicyRecord(scene, objects.map(trimmed)),

    /** Waits until an answer under /api/capstan matches the object, or passes the function's assertions. */
    expectAnswer: (path: string, expected) =>
      waitFor(
        async () => {
          const response = await stack.backstage.fetch(`/api/capstan${path}`);
          const body = await response.json();
          if (typeof expected === 'function') expected(body);
          else expect(body).toMatchObject(expected);
          return body;
        },
        { description: path, timeoutMs: 120_000, intervalMs: 500 },
      ),

    expectPolicy: (name: string, expected, query = '') =>
      stack.expectAnswer(
        `/entities/component/default/${name}/policy${query}`,
        expected,
      ),

    stopGatekeeper: () => gatekeeper?.stop(),

    async restartGatekeeper() {
      await stack.stopGatekeeper();
      gatekeeper = await startGatekeeper(stack.cluster, { auditSeconds: 2 });
    },
  };

  beforeAll(async () => {
    const cluster = await startControlPlane({
      name: 'production',
      controllerManager: true,
    });
    stack.cluster = cluster;
    running.push(cluster, await startPodStandIn(cluster));
    running.push(await startArgoRollouts(cluster));
    await cluster.admin.apply(
      globSync(SAMPLE).flatMap(path =>
        parseManifests(readFileSync(path, 'utf8')),
      ),
    );
    await stack.restartGatekeeper();
    await applyGatekeeperPolicies(cluster);
    running.push(await startKyverno(cluster));
    running.push(await applyKyvernoPolicies(cluster));
    const { token } = await cluster.capstanToken();
    const clusters = [cluster.locatorEntry(token)];
    stack.backstage = await startBackstage({
      config: {
        kubernetes: { clusterLocatorMethods: [{ type: 'config', clusters }] },
      },
    });
    running.push(stack.backstage);
  }, 600_000);

  afterAll(async () => {
    await stack.stopGatekeeper();
    for (const part of running.reverse()) await part.stop();
  });

  return stack;
}
