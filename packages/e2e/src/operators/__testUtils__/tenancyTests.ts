import {
  catalogInfo,
  entity,
  namespace,
  workload,
} from '../../catalog/__testUtils__/manifests';
import { crd, widget, WIDGETS } from './manifests';
import { related } from './operatorStack';

const operator = (name: string) =>
  crd(`${name}.works.example.com`, name[0].toUpperCase() + name.slice(1, -1), {
    labels: {
      'olm.operatorframework.io/owner-kind': 'ClusterExtension',
      'olm.operatorframework.io/owner-name': name,
    },
  });

const operatorOf = found => found.metadata.annotations['capstan/operator'];

/** The team stores owns the operators and, by its name alone, the Namespace stores. */
export function tenancyTests(stack) {
  const apply = objects => stack.clusters.staging.admin.apply(objects);
  const as = async (user: string) => ({
    token: await stack.backstage.signIn(user),
  });
  const statusOf = async (path: string, user: string) =>
    (await stack.backstage.fetch(`/api/capstan${path}`, await as(user))).status;

  async function expectApart(name: string) {
    await stack.eventually(`${name}-stores`, {
      metadata: { annotations: { 'capstan/operator': name } },
    });
    const teams = await stack.eventually(name, {
      spec: { owner: expect.stringContaining('retail') },
    });
    expect(operatorOf(teams)).toBeUndefined();
    expect(related(teams, 'providesApi')).toEqual([]);
    await stack.answers(`/operators?operator=${name}`, {
      items: [{ entityRef: `component:default/${name}-stores` }],
    });
    expect(await statusOf(`/operators/${name}`, 'retail-dev')).toBe(403);
    expect(await statusOf(`/operators/${name}`, 'stores-dev')).toBe(200);
  }

  describe('beside other teams', () => {
    it("keeps an operator from a team's later workload and file", async () => {
      await apply(operator('pumps'));
      const refs = ['pumps', 'api:default/pumps.works.example.com'];
      await stack.eventually(refs[0], found =>
        expect(related(found, 'providesApi')).toEqual([refs[1]]),
      );
      await stack.eventually(refs[1], found =>
        expect(related(found, 'apiProvidedBy')).toHaveLength(1),
      );
      const before = await stack.snapshot(refs);
      await stack.git.commit({
        'hose.yaml': catalogInfo(
          entity('Component', 'hose', { owner: 'retail' }),
          entity('API', 'pumps.works.example.com', { owner: 'retail' }),
        ),
      });
      await apply([
        workload('shop/pumps', { component: 'pumps' }),
        workload('shop/hose', {
          component: 'hose',
          'catalog-url': stack.git.fileUrl('hose.yaml'),
        }),
      ]);
      await stack.eventually('pumps-retail');
      await stack.eventually('hose', {
        status: { items: [{ problem: { type: 'name-taken' } }] },
      });
      expect(await stack.snapshot(refs)).toEqual(before);
    });

    it("keeps a team's component from a later operator", async () => {
      await apply(workload('shop/valves', { component: 'valves' }));
      await stack.eventually('valves');
      await apply(operator('valves'));
      await expectApart('valves');
    });

    it('gives no operator to the team that registers its name', async () => {
      await apply(operator('drills'));
      await stack.eventually('drills');
      await stack.git.commit({
        'drills.yaml': catalogInfo(
          entity('Component', 'drills', { owner: 'retail' }),
        ),
      });
      await stack.register('drills.yaml');
      await expectApart('drills');
    });

    it('leaves an operator to the workload that comes to run it', async () => {
      await apply(operator('saws'));
      await stack.eventually('saws');
      await apply(namespace('yard', { owner: 'retail' }));
      const { labels } = operator('saws').metadata;
      await apply(workload('yard/saws', { component: 'saws' }, { labels }));
      await stack.eventually('saws', {
        metadata: { annotations: { 'capstan/operator': 'saws' } },
        spec: { owner: 'group:default/retail' },
      });
    });

    it("gives each of two namesakes only its own team's instances and problems", async () => {
      const instancesOf = (name: string, items: object[]) =>
        stack.answers(
          `/entities/component/default/${name}/resources/${WIDGETS}/instances`,
          { items },
        );
      await apply(workload('shop/api', { component: 'api' }));
      await stack.eventually('api');
      await apply([
        namespace('stores'),
        widget('stores/theirs', { component: 'api' }),
      ]);
      await stack.flush();
      expect(related(await stack.get('api'), 'consumesApi')).toEqual([]);
      await instancesOf('api', []);

      await apply(
        workload('stores/api', { component: 'api', tags: '+++ hunter2 ///' }),
      );
      await stack.eventually('api-stores', found =>
        expect(related(found, 'consumesApi')).toHaveLength(1),
      );
      await instancesOf('api-stores', [{ name: 'theirs' }]);
      await instancesOf('api', []);
      await stack.answers('/problems?limit=200', ({ items }) =>
        expect(items.find(it => it.message.includes('hunter2'))).toMatchObject({
          entityRef: 'component:default/api-stores',
        }),
      );
      const problemsFor = async (user: string) =>
        JSON.stringify(
          await stack.json('/api/capstan/problems', await as(user)),
        );
      expect(await problemsFor('retail-dev')).not.toContain('hunter2');
      expect(await problemsFor('stores-dev')).toContain('hunter2');
    });
  });
}
