import { namespace, workload } from '../../catalog/__testUtils__/manifests';
import {
  crd,
  manager,
  metadataOf,
  statusRole,
  widget,
  WIDGETS,
} from './manifests';
import { related, setReady, setStatus } from './operatorStack';

const PUMPS = 'pumps.water.example.com';
const PATH = 'water/pump-controller';
const LIST = '/operators?operator=pumpworks';
const NOT_READY = { conditions: [{ type: 'Ready', status: 'False' }] };

const pumpManager = (tag: string) =>
  manager(PATH, tag, { 'app.kubernetes.io/name': 'pumpworks' });

export function troubleTests(stack) {
  describe('an operator in trouble', () => {
    beforeEach(async () => {
      for (const cluster of Object.values<any>(stack.clusters)) {
        await cluster.admin.apply([
          crd(PUMPS, 'Pump'),
          namespace('water'),
          pumpManager('1.0.0'),
          ...statusRole(PATH, PUMPS),
        ]);
        await setReady(cluster, PATH);
      }
      await stack.eventually('pumpworks');
    });

    it('has the version that serves while its new pods do not start', async () => {
      const { staging, production } = stack.clusters;
      const old = await production.admin.get(pumpManager('1.0.0'));
      const { apiVersion, kind, spec } = old;
      const { name, uid } = old.metadata;
      const replicaSet = {
        apiVersion,
        kind: 'ReplicaSet',
        metadata: metadataOf(`${PATH}-old`, {
          ownerReferences: [{ apiVersion, kind, name, uid }],
        }),
        spec: { selector: spec.selector, template: spec.template },
      };
      await production.admin.apply([replicaSet, pumpManager('2.0.0')]);
      await setStatus(production, replicaSet, {
        replicas: 1,
        readyReplicas: 1,
        availableReplicas: 1,
      });
      await setReady(production, PATH, { replicas: 2 });
      await staging.admin.apply(pumpManager('2.0.0'));
      await setReady(staging, PATH);
      await stack.answers(LIST, body =>
        expect(body).toMatchObject({
          items: [
            {
              installs: [
                { versions: ['2.0.0'], health: 'healthy' },
                { versions: ['1.0.0'], wantedVersions: ['2.0.0'] },
              ],
              concerns: [
                { type: 'version-drift' },
                { type: 'pending-upgrade' },
              ],
            },
          ],
        }),
      );
    });

    it('stays one operator, degraded where its manager is deleted', async () => {
      const { admin } = stack.clusters.production;
      const isDegraded = (message: string) =>
        stack.answers('/operators', ({ items }) => {
          const found = items.filter(it => /pump|water/.test(it.id));
          expect(found).toMatchObject([
            {
              id: 'pumpworks',
              installs: [{ health: 'healthy' }, { health: 'degraded' }],
              concerns: [{ type: 'degraded', clusters: ['production'] }],
            },
          ]);
          expect(found[0].concerns[0].message).toContain(message);
          const before = items.slice(0, items.indexOf(found[0]));
          expect(before.filter(it => !it.concerns[0]?.isFault)).toEqual([]);
        });
      await admin.delete(pumpManager('2.0.0'));
      await isDegraded(`nothing runs as the ServiceAccount ${PATH}`);
      await stack.flush();
      expect(await stack.has('pump')).toBe(false);
      const api = await stack.get(`api:default/${PUMPS}`);
      expect(related(api, 'apiProvidedBy')).toEqual([
        'component:default/pumpworks',
      ]);

      await admin.delete(statusRole(PATH, PUMPS)[1]);
      await isDegraded('not the manager that it has in staging');
      await stack.answers('/entities/component/default/cart/resources', body =>
        expect(body.items.find(it => it.name === PUMPS)).toMatchObject({
          operatorDegradedIn: ['production'],
        }),
      );
    });
  });

  it('counts instances of no component, and puts the 56th first if it is not ready', async () => {
    const { production } = stack.clusters;
    const many = Array.from({ length: 56 }, (_, index) =>
      widget(`yard/w${100 + index}`, { component: 'crane' }),
    );
    await production.admin.apply([
      namespace('yard', { owner: 'retail' }),
      workload('yard/crane', { component: 'crane' }),
      ...many,
      widget('yard/loose'),
      widget('yard/lost', { component: 'nowhere' }),
    ]);
    await setStatus(production, many[55], NOT_READY);
    await setStatus(production, widget('yard/lost'), NOT_READY);
    await stack.eventually('crane');

    const tab = '/entities/component/default/crane/resources';
    await stack.answers(tab, ({ items }) =>
      expect(items[0]).toMatchObject({
        instances: 56,
        notReady: [{ cluster: 'production', instances: 1 }],
      }),
    );
    const path = `${tab}/${WIDGETS}/instances`;
    const first = await stack.answers(path, { total: 56, notReady: 1 });
    expect(first.items[0]).toMatchObject({ name: 'w155', notReady: true });
    const rest = await stack.answers(`${path}?offset=50`, {});
    const names = [...first.items, ...rest.items].map(it => it.name);
    expect(names.sort()).toEqual(many.map(it => it.metadata.name));

    await stack.answers('/operators?operator=widget-operator', ({ items }) =>
      expect(items[0].unattached[0]).toEqual({
        cluster: 'production',
        namespace: 'yard',
        instances: 2,
        notReady: 1,
      }),
    );
  });

  it('counts a component that runs as a Rollout, whose group is not watched', async () => {
    const { admin } = stack.clusters.production;
    const versions = [{ name: 'v1alpha1' }];
    const rollout = (path: string, keys = {}) => ({
      ...workload(path, keys),
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Rollout',
    });
    await admin.apply(crd('rollouts.argoproj.io', 'Rollout', { versions }));
    await admin.apply([
      rollout('shop/canary', { component: 'canary' }),
      rollout('shop/nameless'),
    ]);
    await stack.answers('/operators?operator=argo-rollouts', body =>
      expect(body).toMatchObject({
        items: [
          {
            components: [{ entityRef: 'component:default/canary' }],
            unattached: [{ namespace: 'shop', instances: 1 }],
          },
        ],
      }),
    );
  });
}
