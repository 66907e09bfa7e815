// Measures Backstage beside 1,000 large CRDs. See docs/reference/operators.md.
import {
  repoPath,
  startBackstage,
  startControlPlane,
  waitFor,
  type ControlPlane,
} from '@capstan-gitops/devcluster';

const CRDS = 1000;
const WAIT = { timeoutMs: 600_000, intervalMs: 1000 };

const fields = (count: number, each: object) => ({
  type: 'object',
  properties: Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`field${index}`, each]),
  ),
});
const leaf = { type: 'string', description: 'What it means. '.repeat(20) };
const openAPIV3Schema = fields(20, fields(30, leaf));

function largeCrd(index: number) {
  const group = `g${index % 50}.cloud.example.com`;
  return {
    metadata: { name: `things${index}.${group}` },
    spec: {
      group,
      scope: 'Cluster',
      names: { kind: `Thing${index}`, plural: `things${index}` },
      // Capstan reads a served version no differently, but the API server would need gigabytes.
      versions: [
        {
          name: 'v1',
          served: false,
          storage: true,
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}

async function measure(
  cluster: ControlPlane,
  operators: object,
  expected: { crds: number; apis: number },
) {
  const { token } = await cluster.capstanToken();
  const clusters = [cluster.locatorEntry(token)];
  const backstage = await startBackstage({
    modules: [repoPath('packages/e2e/src/operators/measure/heapProbe.ts')],
    config: {
      kubernetes: {
        serviceLocatorMethod: { type: 'multiTenant' },
        clusterLocatorMethods: [{ type: 'config', clusters }],
      },
      capstan: { operators },
    },
  });
  const get = async (path: string) =>
    (await backstage.fetch(`/api${path}`)).json();
  const countApis = async (): Promise<number> =>
    (await get('/catalog/entities/by-query?filter=kind=api&limit=0'))
      .totalItems;
  try {
    const began = performance.now();
    await waitFor(
      async () =>
        ((await get('/v1/kubernetes/crds')).length ?? 0) === expected.crds &&
        (await countApis()) >= expected.apis,
      WAIT,
    );
    const seconds = Math.round((performance.now() - began) / 1000);
    const memory = await get('/heap/now');
    const result = { operators, seconds, apis: await countApis(), ...memory };
    process.stdout.write(`${JSON.stringify(result)}\n`);
  } finally {
    await backstage.stop();
  }
}

async function main() {
  const cluster = await startControlPlane({ name: 'large' });
  try {
    const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
    for (let index = 0; index < CRDS; index++)
      await cluster.admin.request('POST', path, { body: largeCrd(index) });
    const bytes = JSON.stringify(largeCrd(0)).length;
    process.stdout.write(`${CRDS} CRDs of ${bytes} bytes each\n`);
    await measure(cluster, { enabled: false }, { crds: 0, apis: 0 });
    await measure(cluster, {}, { crds: CRDS, apis: 0 });
    await measure(cluster, { groups: ['*'] }, { crds: CRDS, apis: 200 });
  } finally {
    await cluster.stop();
  }
}

void main();
