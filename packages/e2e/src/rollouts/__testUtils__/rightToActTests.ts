import { waitFor } from '@capstan-gitops/devcluster';
import {
  catalogInfo,
  entity,
  workload,
} from '../../catalog/__testUtils__/manifests';
import { canary, create, RUNNING, setStatus, WAITING } from './argo';
import { CART, deployCart } from './shop';

export function rightToActTests(stack) {
  const cart = canary('shop/cart');
  const production = () => stack.clusters.production;
  const stored = () => production().admin.get(cart);
  const statusOf = async (...args) => (await stack.act(...args)).status;

  describe('the right to act', () => {
    beforeAll(async () => {
      await deployCart(stack);
      await production().admin.apply(
        workload('till/till', { component: 'till' }),
      );
      await stack.eventually('till');
    });
    beforeEach(() => setStatus(production(), cart, RUNNING));

    it('names the fault in a bad request', async () => {
      const faultOf = async (action, body) => {
        const answer = await stack.act('retail', 'cart', CART, action, body);
        return `${answer.status} ${answer.body.error.message}`;
      };
      expect(await faultOf('explode')).toMatch(/^400 action/);
      expect(await faultOf('abort', {})).toMatch(/^400 resourceVersion/);
      expect(await faultOf('abort', { resourceVersion: ' ' })).toMatch(
        /^400 resourceVersion/,
      );
      expect(await faultOf('abort', '{')).toMatch(/^400 The body/);
      expect(await faultOf('retry')).toMatch(/^409 .*does not apply/);
    });

    it("is the owner's, through the rollout's own entity", async () => {
      const before = await stored();
      expect(await statusOf('payments', 'cart', CART, 'abort')).toBe(403);
      expect(await statusOf('payments', 'till', CART, 'abort')).toBe(404);
      expect(await statusOf(null, 'cart', CART, 'abort')).toBe(401);
      expect(await stored()).toEqual(before);
    });

    it("is bound by a service token's restrictions", async () => {
      await stack.placement('read-only', 'cart', CART, {
        rollout: {
          actions: [],
          actionsWithheld: expect.stringContaining('capstan.rollout.act'),
        },
      });
      expect(await statusOf('read-only', 'cart', CART, 'restart')).toBe(403);
      expect(await statusOf('other-plugin', 'cart', CART, 'restart')).toBe(403);
      expect(await statusOf('act-only', 'cart', CART, 'restart')).toBe(200);
      expect(
        (
          await stack.ask(
            'act-only',
            '/api/capstan/entities/component/default/cart/deployments',
          )
        ).status,
      ).toBe(403);
    });

    it("does not come with claiming a name or writing a selector, but stays with a rollout's own team", async () => {
      const selecting = name => ({
        'backstage.io/kubernetes-label-selector': `app=${name}`,
      });
      await stack.git.commit({
        'filed.yaml': catalogInfo(entity('Component', 'filed')),
        'defined.yaml': catalogInfo(
          entity(
            'Component',
            'defined',
            {},
            { annotations: selecting('selected') },
          ),
        ),
      });
      const file = {
        component: 'filed',
        'catalog-url': stack.git.fileUrl('filed.yaml'),
      };
      await production().admin.apply([
        workload('till/a-squatter', {
          component: 'squatted',
          'shared-with': 'stores',
        }),
        workload('till/a-filer', file),
        workload('till/a-selector', {
          component: 'selecting',
          ...selecting('selected'),
        }),
      ]);
      await stack.register('defined.yaml');
      await stack.eventually('squatted', {
        spec: { owner: 'group:default/payments' },
      });
      await stack.eventually('filed', { spec: { type: 'website' } });

      const partner = { owner: 'stores', 'shared-with': 'payments' };
      const cases = [
        ['squatted', 'owned', { component: 'squatted', ...partner }, 403],
        ['squatted', 'ownerless', { component: 'squatted' }, 403],
        ['filed', 'unfiled', { component: 'filed' }, 403],
        ['filed', 'filed', file, 200],
        ['selecting', 'selected', {}, 403],
        ['defined', 'selected', {}, 403],
        ['defined', 'named', { component: 'defined' }, 200],
      ];
      // Claims are ranked by whole seconds of age, and then by name.
      const second = Math.floor(Date.now() / 1000);
      await waitFor(() => Date.now() / 1000 >= second + 1);
      const outcomes = [];
      for (const [component, name, keys] of cases) {
        const path = `production/commons/${name}`;
        await create(production(), canary(`commons/${name}`, keys), RUNNING);
        const { rollout } = await stack.placement('payments', component, path, {
          rollout: { stepIndex: 0 },
        });
        outcomes.push([
          component,
          name,
          rollout.actions.length > 0,
          await statusOf('payments', component, path, 'restart'),
        ]);
      }
      expect(outcomes).toEqual(
        cases.map(([component, name, , status]) => [
          component,
          name,
          status === 200,
          status,
        ]),
      );

      const restart = name =>
        statusOf('stores', 'squatted', `production/commons/${name}`, 'restart');
      expect(await restart('owned')).toBe(200);
      expect(await restart('ownerless')).toBe(403);
    });

    it('goes with the owner in the file that the rollout names', async () => {
      const path = 'production/shop/handed';
      await stack.git.commit({
        'handed.yaml': catalogInfo(entity('Component', 'handed')),
      });
      const handed = canary('shop/handed', {
        component: 'handed',
        'catalog-url': stack.git.fileUrl('handed.yaml'),
      });
      await production().admin.apply(handed);
      await stack.eventually('handed', { spec: { owner: 'payments' } });
      await waitFor(async () => {
        const { body } = await stack.ask(
          'admin',
          '/api/capstan/environments?search=handed',
        );
        expect(body.items).toMatchObject([{ owner: 'group:default/payments' }]);
      });
      await setStatus(production(), handed, WAITING);
      await waitFor(async () => {
        const { body } = await stack.ask(
          'payments',
          '/api/notifications?search=handed',
        );
        expect(body.notifications).toHaveLength(1);
      });

      expect(await statusOf('payments', 'handed', path, 'abort')).toBe(200);
      const { body } = await stack.ask(
        'payments',
        '/api/capstan/entities/component/default/handed/deployments',
      );
      expect(body.problems).toMatchObject([
        {
          message: expect.stringContaining(
            'its Namespace says group:default/retail',
          ),
          fix: expect.stringContaining(
            'Set farm.io/owner to group:default/payments',
          ),
        },
      ]);
      await production().admin.delete(handed);
    });

    it('leaves every attempt in the audit log', async () => {
      const { metadata } = await stored();
      const stale = { resourceVersion: metadata.resourceVersion };
      await setStatus(production(), cart, WAITING);
      await statusOf('retail', 'cart', CART, 'promote', stale);
      await statusOf('retail', 'cart', CART, 'promote');
      await statusOf('payments', 'cart', CART, 'abort');
      await statusOf('read-only', 'cart', CART, 'restart');
      const events = stack.backstage
        .logs()
        .split('\n')
        .filter(line => line.includes('capstan.rollout-action'));
      const has = (...words) =>
        events.some(line => words.every(word => line.includes(word)));
      expect(
        has('succeeded', 'user:default/retail-dev', '"promote"', '"cart"'),
      ).toBe(true);
      expect(
        has(
          'failed',
          'user:default/payments-dev',
          '"abort"',
          'lack the permission',
        ),
      ).toBe(true);
      expect(has('failed', 'user:default/retail-dev', 'has changed')).toBe(
        true,
      );
      expect(has('failed', 'read-only', '"restart"')).toBe(true);
    });
  });
}
