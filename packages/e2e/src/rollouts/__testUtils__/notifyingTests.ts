import { waitFor } from '@capstan-gitops/devcluster';
import { canary, create, RUNNING, setStatus, WAITING } from './argo';

export function notifyingTests(stack) {
  const titlesFor = async who => {
    const { body } = await stack.ask(who, '/api/notifications?limit=100');
    return body.notifications.map(({ payload }) => payload.title).sort();
  };
  const expectTitles = titles =>
    waitFor(async () =>
      expect(await titlesFor('stores')).toEqual(titles.toSorted()),
    );
  const WAITS = 'kiosk is waiting for you in staging';
  const BROKE = 'kiosk is degraded in staging';
  const DEGRADED = { ...RUNNING, phase: 'Degraded' };

  describe('notifications', () => {
    const kiosk = canary('commons/kiosk', {
      component: 'kiosk',
      owner: 'stores',
    });

    it('go to the owner, once for each episode', async () => {
      const { staging } = stack.clusters;
      await create(staging, kiosk, WAITING);
      await expectTitles([WAITS]);
      await setStatus(staging, kiosk, { ...WAITING, availableReplicas: 3 });
      await setStatus(staging, kiosk, DEGRADED);
      await expectTitles([WAITS, BROKE]);

      const { body } = await stack.ask(
        'retail',
        '/api/notifications?search=degraded',
      );
      expect(body.notifications.map(({ payload }) => payload)).toMatchObject([
        {
          title: 'cart is degraded in staging',
          description: 'Rollout shop/cart in staging: It (b)broke(/b)',
          link: '/catalog/default/component/cart/deployments',
        },
      ]);
    });

    it("go to the Namespace's team for a guest, whoever it names", async () => {
      const before = await titlesFor('stores');
      const guest = canary('till/guest', {
        component: 'kiosk',
        owner: 'stores',
      });
      await create(stack.clusters.staging, guest, DEGRADED);
      await waitFor(async () =>
        expect(await titlesFor('payments')).toContain(BROKE),
      );
      expect(await titlesFor('stores')).toEqual(before);
    });

    it('are not repeated after a crash, and actions are off by default', async () => {
      const { staging } = stack.clusters;
      const before = await titlesFor('retail');
      await stack.backstage.kill();
      // This one began unseen, and comes last in the order of the first list.
      await create(
        staging,
        canary('commons/late', { component: 'kiosk', owner: 'stores' }),
        WAITING,
      );
      const config = stack.config().map(layer => ({
        ...layer,
        capstan: layer.capstan && { ...layer.capstan, rollouts: undefined },
      }));
      await stack.backstage.restart({ config });
      await expectTitles([WAITS, BROKE, WAITS]);

      await setStatus(staging, kiosk, RUNNING);
      const { rollout } = await stack.placement(
        'stores',
        'kiosk',
        'staging/commons/kiosk',
        { health: 'progressing' },
      );
      await setStatus(staging, kiosk, DEGRADED);
      await expectTitles([WAITS, BROKE, WAITS, BROKE]);
      expect(await titlesFor('retail')).toEqual(before);

      expect(rollout.actions).toEqual([]);
      const { status, body } = await stack.act(
        'admin',
        'cart',
        'production/shop/cart',
        'abort',
      );
      expect([status, body.error.message]).toEqual([
        403,
        expect.stringContaining('switched off'),
      ]);
    });
  });
}
