import { canary, create, RUNNING, setStatus, WAITING } from './argo';
import { CART, deployCart } from './shop';

const ABORTED = { ...RUNNING, abort: true, abortedAt: '2026-01-01T00:00:00Z' };

export function actingTests(stack) {
  const cart = canary('shop/cart');
  const production = () => stack.clusters.production;
  const stored = () => production().admin.get(cart);
  const statusOf = async (...args) => (await stack.act(...args)).status;

  describe('actions', () => {
    beforeAll(() => deployCart(stack));
    beforeEach(async () => {
      const spec = { paused: null, restartAt: null, replicas: 4 };
      await production().admin.patch(cart, { spec });
      await setStatus(production(), cart, RUNNING);
    });

    it('promote one step for a double click, and none from a stale page', async () => {
      const { metadata } = await setStatus(production(), cart, WAITING);
      const seen = { resourceVersion: metadata.resourceVersion };
      await stack.placement('retail', 'cart', CART, {
        rollout: {
          ...seen,
          actions: ['promote', 'promote-full', 'abort', 'pause', 'restart'],
        },
      });
      const click = () => statusOf('retail', 'cart', CART, 'promote', seen);
      expect((await Promise.all([click(), click()])).sort()).toEqual([
        200, 409,
      ]);
      expect(await click()).toBe(409);
      // Not even with the new version, while the controller has yet to move on.
      expect(await statusOf('retail', 'cart', CART, 'promote')).toBe(409);
      const { status } = await stored();
      expect([status.currentStepIndex, status.pauseConditions]).toEqual([
        1,
        undefined,
      ]);
    });

    it('lose to a change between the read and the patch', async () => {
      await setStatus(production(), cart, WAITING);
      const next = { ...WAITING, currentStepIndex: 3 };
      stack.proxy().before(() => setStatus(production(), cart, next), {
        when: ({ method }) => method === 'PATCH',
        times: 1,
      });
      expect(await statusOf('retail', 'cart', CART, 'promote')).toBe(409);
      expect((await stored()).status).toEqual(next);
    });

    it('abort the same revision after it was scaled', async () => {
      const { metadata } = await setStatus(production(), cart, WAITING);
      const seen = { resourceVersion: metadata.resourceVersion };
      const scale = replicas =>
        production().admin.patch(cart, { spec: { replicas } });
      await scale(5);
      await stack.placement('retail', 'cart', CART, {
        replicas: { desired: 5 },
      });
      stack.proxy().before(() => scale(4), {
        when: ({ method }) => method === 'PATCH',
        times: 1,
      });
      expect(await statusOf('retail', 'cart', CART, 'abort', seen)).toBe(200);
      expect(await stored()).toMatchObject({
        spec: { replicas: 4 },
        status: { abort: true },
      });
    });

    it.each([
      ['promote', { status: { currentStepIndex: 1 } }],
      ['abort', { status: { abort: true } }],
      ['retry', { status: { abort: false } }],
      ['pause', { spec: { paused: true } }],
      ['resume', { spec: { paused: false } }],
      ['restart', { spec: { restartAt: expect.stringMatching(/:\d\dZ$/) } }],
      [
        'promote-full',
        { status: { promoteFull: true }, spec: { paused: false } },
      ],
    ])('carry out %s', async (action, expected) => {
      if (['resume', 'promote-full'].includes(action))
        await production().admin.patch(cart, { spec: { paused: true } });
      if (action === 'retry') await setStatus(production(), cart, ABORTED);
      const { body } = await stack.act('retail', 'cart', CART, action);
      const after = await stored();
      expect(body).toEqual({
        action,
        resourceVersion: after.metadata.resourceVersion,
      });
      expect(after).toMatchObject(expected);
    });

    it('say which role a cluster has not granted', async () => {
      const { status, body } = await stack.act(
        'retail',
        'cart',
        'staging/shop/cart',
        'abort',
      );
      expect([status, body.error.message]).toEqual([
        503,
        expect.stringContaining('rollout-actions.yaml'),
      ]);
    });
  });
}
