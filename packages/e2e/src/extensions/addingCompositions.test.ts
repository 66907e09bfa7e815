import { repoPath, waitFor } from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace } from '../catalog/__testUtils__/manifests';
import {
  annotated,
  manifests,
} from '../routes/__testUtils__/infrastructureStack';
import { standIns } from '../routes/__testUtils__/standIns';

const { CLOUD, bucket, condition, crd, failing, object, viewRole } = manifests;
const MODULE = require.resolve('./compositionExample/module');
const KITS = 'kits.example.com';

const stack = catalogStack({
  on: standIns,
  clusters: ['production'],
  async prepare() {
    const { admin, restore } = stack.clusters.production;
    await admin.apply(namespace('shop', { owner: 'retail' }));
    const kit = object(`${KITS}/v1`, 'Archive', 'shop/receipts', {
      spec: { key: 'hunter2-Zx81' },
      status: { pieces: [{ group: CLOUD, kind: 'Bucket', name: 'scans' }] },
      conditions: [condition('Built', 'False', 'BadKey', 'bad hunter2-Zx81')],
    });
    const labels = { 'example.com/kit-uid': kit.metadata.uid };
    [
      viewRole('example.com', KITS, CLOUD),
      crd('example.com', 'Blueprint', 'Cluster'),
      crd(KITS, 'Archive'),
      crd(CLOUD, 'Bucket'),
      object('example.com/v1', 'Blueprint', 'archive', {
        spec: { kind: 'Archive' },
      }),
      ...annotated({ owner: 'retail' }, [kit]),
      bucket('shop/scans', failing('denied'), { metadata: { labels } }),
    ].forEach(restore);
  },
  config: () => ({ host: { modules: [MODULE] } }),
});

it("gives a module's tool entities and trees, with another tool's parts", async () => {
  await stack.eventually('resource:default/receipts');
  await waitFor(async () => {
    const { trees } = await stack.json(
      '/api/capstan/entities/resource/default/receipts/infrastructure',
    );
    expect(trees).toMatchObject([
      {
        provider: 'assembler',
        definition: 'archive',
        children: [{ name: 'scans', role: 'managed' }],
        causes: [{ message: 'denied' }, { message: 'bad …' }],
      },
    ]);
  });
});

it("is the manual's example, which imports only public packages", () => {
  const code = readFileSync(MODULE, 'utf8');
  const page = repoPath('docs/extend/composition-providers.md');
  expect(readFileSync(page, 'utf8')).toContain(code);
  expect(code.match(/(?<=from ')[^']*/g)).toEqual([
    '@backstage/backend-plugin-api',
    '@capstan-gitops/backstage-plugin-capstan-node',
  ]);
});
