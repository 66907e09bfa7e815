import { waitFor } from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import { standIns } from './__testUtils__/standIns';

const stack = catalogStack({
  on: standIns,
  clusters: ['granted', 'ungranted'],
  async prepare() {
    for (const name of [
      'capstan-flux',
      'capstan-flagger',
      'capstan-infrastructure',
    ])
      await stack.clusters.ungranted.admin.delete({
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'ClusterRole',
        metadata: { name },
      });
    for (const { admin } of Object.values(stack.clusters))
      await admin.apply([
        namespace('shop', { owner: 'retail' }),
        workload('shop/cart', { component: 'cart' }),
      ]);
  },
});

it('shows no gap and no source of Flux, with or without its role', async () => {
  await stack.eventually('cart');
  await waitFor(async () => {
    const { placements, detailSources } = await stack.deployments('cart');
    expect(placements.map(it => it.gaps)).toEqual([undefined, undefined]);
    const theirs = detailSources.filter(
      it => /flux|flagger/.test(it.group) || it.kind === 'Event',
    );
    const absent = { kind: 'Canary', state: 'not-installed' };
    expect(theirs).toMatchObject([absent, absent]);
  });
});

it('does not call Events not installed, for want of Flagger', () =>
  waitFor(async () => {
    const { clusters } = await stack.json('/api/capstan/clusters');
    const absent = clusters
      .flatMap(it => it.sources)
      .filter(it => it.state === 'not-installed')
      .map(it => it.kind);
    expect(absent).toContain('Canary');
    expect(absent).not.toContain('Event');
  }));
