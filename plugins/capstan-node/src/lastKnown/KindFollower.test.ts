import { identityOf } from '@capstan-gitops/core';
import {
  installStandInCrds,
  startApiServerStandIn,
} from '@capstan-gitops/devcluster';
import {
  afterTest,
  entry,
  locator,
  mirrorWith,
  until,
} from '../mirror/__testUtils__/harness';
import { KindFollower } from './KindFollower';

it('stores objects of two kinds of one name apart', async () => {
  const cluster = await startApiServerStandIn({ name: 'lab' });
  afterTest(cluster.stop);
  const specs = ['aws.example', 'gcp.example'].map(group => ({
    apiVersion: `${group}/v1`,
    group,
    kind: 'Bucket',
    plural: 'buckets',
    versions: ['v1'],
    namespaced: true,
    optional: true,
    project: identityOf,
  }));
  await installStandInCrds(cluster, specs);
  const metadata = { namespace: 'default', name: 'logs' };
  await cluster.admin.apply(
    specs.map(({ apiVersion, kind }) => ({ apiVersion, kind, metadata })),
  );
  const { mirror } = await mirrorWith({
    kubernetes: locator(entry(cluster, cluster.adminToken)),
  });
  const values = new Map();
  const store = {
    values,
    set: (key, value) => values.set(key, value),
    markPresent() {},
  };

  const follower = new KindFollower(
    store,
    {
      kinds: specs.map(spec => mirror.watch(spec)),
      read: (_, object) => ({ object }),
    },
    mirror,
  );
  afterTest(() => follower.stop());

  await until(() =>
    expect([...values.keys()].sort()).toEqual([
      'lab/default/Bucket.aws.example/logs',
      'lab/default/Bucket.gcp.example/logs',
    ]),
  );
});
