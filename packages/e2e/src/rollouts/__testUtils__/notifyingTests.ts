import { waitFor } from '@capstan-gitops/devcluster';
import { canary, create, RUNNING, setStatus, WAITING } from './argo';

const kiosk = canary('commons/kiosk', { component: 'kiosk', owner: 'stores' });
const WAITS = 'kiosk is waiting for you in staging';
const BROKE = 'kiosk is degraded in staging';
const DEGRADED = { ...RUNNING, phase: 'Degraded', message: 'It <b>broke</b>' };

function inboxesOf(stack) {
  const titlesFor = async who => {
    const { body } = await stack.ask(who, '/api/notifications?limit=100');
    return body.notifications.map(({ payload }) => payload.title).sort();
  };
  const expectTitles = titles =>
    waitFor(async () =>
      expect(await titlesFor('stores')).toEqual(titles.toSorted()),
    );
  return { titlesFor, expectTitles };
}

export function notifyingTests(stack) {
  const { titlesFor, expectTitles } = inboxesOf(stack);

  describe('notifications', () => {
    beforeEach(() => stack.installInStaging());

    it('go to the owner, once for each episode', async () => {
      const { staging } = stack.clusters;
      await create(staging, kiosk, WAITING);
      await expectTitles([WAITS]);
      await setStatus(staging, kiosk, { ...WAITING, availableReplicas: 3 });
      await setStatus(staging, kiosk, DEGRADED);
      await expectTitles([WAITS, BROKE]);

      const { body } = await stack.ask(
        'stores',
        '/api/notifications?search=degraded',
      );
      expect(body.notifications.map(({ payload }) => payload)).toMatchObject([
        {
          title: BROKE,
          description: 'Rollout commons/kiosk in staging: It (b)broke(/b)',
          link: '/catalog/default/component/kiosk/deployments',
        },
      ]);
    });

    it("go to the Namespace's team for a guest, whoever it names", async () => {
      await create(stack.clusters.staging, kiosk, RUNNING);
      await stack.eventually('kiosk');
      const guest = canary('till/guest', {
        component: 'kiosk',
        owner: 'stores',
      });
      await create(stack.clusters.staging, guest, DEGRADED);
      await waitFor(async () =>
        expect(await titlesFor('payments')).toContain(BROKE),
      );
      expect(await titlesFor('stores')).toEqual([]);
    });
  });
}

export function crashTests(stack) {
  const { expectTitles } = inboxesOf(stack);

  it('repeats no notification after a crash, and sends those that it missed', async () => {
    const { staging } = stack.clusters;
    await stack.installInStaging();
    await create(staging, kiosk, DEGRADED);
    await expectTitles([BROKE]);
    await stack.backstage.kill();
    // This pause begins unseen, and comes last in the order of the first list.
    await create(
      staging,
      canary('commons/late', { component: 'kiosk', owner: 'stores' }),
      WAITING,
    );
    await stack.backstage.restart();
    await expectTitles([BROKE, WAITS]);

    await setStatus(staging, kiosk, RUNNING);
    await stack.placement('stores', 'kiosk', 'staging/commons/kiosk', {
      health: 'progressing',
    });
    await setStatus(staging, kiosk, DEGRADED);
    await expectTitles([BROKE, WAITS, BROKE]);
  });
}
