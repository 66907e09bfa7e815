import {
  installStandInCrds,
  repoPath,
  waitFor,
} from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { freshStandIns } from '../routes/__testUtils__/standIns';

const MODULE = require.resolve('./formExample/module');
const TEMPLATE_MODEL =
  require.resolve('@backstage/plugin-catalog-backend-module-scaffolder-entity-model');
const TEMPLATE = 'template:default/capstan-queue';
const RBAC = 'rbac.authorization.k8s.io';
const apiVersion = 'example.com/v1';

const blueprint = (spec = {}) => ({
  apiVersion,
  kind: 'Blueprint',
  metadata: { name: 'queue' },
  spec: {
    kind: 'Queue',
    plural: 'queues',
    description: 'A queue',
    inputs: ['size'],
    ...spec,
  },
});

it('form-sources.md shows the module that is tested here', () => {
  const page = readFileSync(repoPath('docs/extend/form-sources.md'), 'utf8');
  expect(page).toContain(readFileSync(MODULE, 'utf8'));
});

describe("a module's form source", () => {
  const stack = catalogStack({
    on: freshStandIns,
    clusters: ['staging'],
    config: () => ({
      host: { modules: [MODULE, TEMPLATE_MODEL] },
      capstan: { forms: { cluster: 'staging' } },
    }),
    async prepare() {
      const cluster = stack.clusters.staging;
      await installStandInCrds(cluster, [
        {
          apiVersion,
          kind: 'Blueprint',
          plural: 'blueprints',
          clusterScoped: true,
        },
      ]);
      const metadata = { name: 'capstan-blueprints' };
      await cluster.admin.apply([
        blueprint(),
        {
          apiVersion: `${RBAC}/v1`,
          kind: 'ClusterRole',
          metadata,
          rules: [
            {
              apiGroups: ['example.com'],
              resources: ['blueprints'],
              verbs: ['list', 'watch'],
            },
          ],
        },
        {
          apiVersion: `${RBAC}/v1`,
          kind: 'ClusterRoleBinding',
          metadata,
          roleRef: { apiGroup: RBAC, kind: 'ClusterRole', ...metadata },
          subjects: [
            { kind: 'ServiceAccount', name: 'capstan', namespace: 'backstage' },
          ],
        },
      ]);
    },
  });

  const untilListed = (katalogs: object[]) =>
    waitFor(async () =>
      expect(await stack.json('/api/capstan/v1/schema')).toMatchObject({
        katalogs,
      }),
    );

  it('gives a Template, and a form that makes the resource', async () => {
    await stack.eventually(TEMPLATE, { metadata: { description: 'A queue' } });
    await untilListed([
      { file: 'Blueprint queue', state: 'live', targets: ['queue'] },
    ]);

    const { valid, resource } = await stack.json('/api/capstan/v1/preview', {
      method: 'POST',
      body: JSON.stringify({
        target: 'queue',
        name: 'orders',
        team: 'retail',
        size: 'large',
      }),
    });
    expect(valid).toBe(true);
    expect(resource.object).toEqual({
      apiVersion,
      kind: 'Queue',
      metadata: {
        name: 'orders',
        namespace: 'retail',
        labels: { team: 'retail' },
        // With capstan/form among these, `capstan render` would ask for its Katalog.
        annotations: {
          'farm.io/component': 'orders',
          'farm.io/owner': 'retail',
        },
      },
      spec: { size: 'large' },
    });
  });

  it('keeps the last good form when its object breaks, and drops it with the object', async () => {
    const { admin } = stack.clusters.staging;
    await stack.eventually(TEMPLATE);
    await untilListed([{ state: 'live' }]);
    await admin.apply(blueprint({ plural: 'Not Plural' }));
    await untilListed([
      {
        state: 'stale',
        targets: ['queue'],
        errors: [{ key: 'apiTypes.plural' }],
      },
    ]);

    await admin.delete(blueprint());
    await untilListed([]);
    await stack.gone(TEMPLATE);
  });

  it('keeps the form through a restart during an outage', async () => {
    await stack.eventually(TEMPLATE);
    await untilListed([{ state: 'live' }]);
    await stack.clusters.staging.stopApiServer();
    await stack.backstage.restart({
      config: stack.config({ capstan: { forms: { templateOwner: 'stores' } } }),
    });

    await untilListed([{ state: 'stale', targets: ['queue'] }]);
    // The new owner shows that the Template was planned again, from the stored form.
    await stack.eventually(TEMPLATE, {
      spec: { owner: expect.stringContaining('stores') },
    });
  });
});
