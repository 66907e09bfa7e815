import { waitFor } from '@capstan-gitops/devcluster';
import { workload } from '../../catalog/__testUtils__/manifests';
import {
  analysisRun,
  application,
  create,
  experiment,
  pods,
  replicaSet,
  RUNNING,
  setStatus,
} from './argo';
import {
  CART,
  cartApplication,
  cartManifest,
  deployBorrower,
  deployCart,
  TRACKING,
} from './shop';

const [A, B, C] = ['a', 'b', 'c'].map(letter => letter.repeat(40));
const CHANNEL = 'capstan:entity:component:default/cart';

export function statusTests(stack) {
  describe('status', () => {
    async function deployWithAnalysis() {
      const { production } = stack.clusters;
      const cart = await deployCart(stack);
      await create(production, replicaSet(cart, 'old', 1), pods(3));
      await create(production, replicaSet(cart, 'new', 2), pods(1));
      const trial = await production.admin.apply(experiment(cart, 'trial'));
      await create(production, replicaSet(trial, 'trial', 2), pods(1));
      await production.admin.apply(analysisRun(trial, 'judge', ['[0.5]']));
      return { cart, trial };
    }

    it('is empty without the CRDs, and follows their installation', async () => {
      const { staging } = stack.clusters;
      await stack.sourceState('staging', 'Rollout', 'not-installed');
      expect(
        await stack.ask('admin', '/api/v1/kubernetes/rollouts?cluster=staging'),
      ).toMatchObject({ status: 200, body: [] });

      await stack.installInStaging();
      await create(staging, cartManifest(), RUNNING);
      await stack.placement('retail', 'cart', 'staging/shop/cart', {
        health: 'progressing',
        rollout: { strategy: 'canary' },
      });
    });

    it('joins a Rollout with its revisions and analysis', async () => {
      await deployWithAnalysis();
      const placement = await stack.placement('retail', 'cart', CART, {
        revisions: [
          { number: 2, roles: ['canary'] },
          { number: 1, roles: ['stable'] },
        ],
        rollout: {
          weight: { target: 50, actual: 25, max: 100, basis: 'pods' },
          stable: { images: ['app:old'] },
          canary: { images: ['app:new'] },
          experiments: [{ name: 'trial', current: true }],
          analysisRuns: [
            {
              name: 'judge',
              experiment: 'trial',
              metrics: [{ measurements: [{ value: 0.5 }] }],
            },
          ],
        },
      });
      expect(JSON.stringify(placement)).not.toContain('hunter2');
    });

    it('finds the Application that deploys to each cluster, among namesakes', async () => {
      const { staging, production } = stack.clusters;
      await deployCart(stack);
      await stack.placement('retail', 'cart', CART, {
        gaps: [{ part: 'argo', state: 'unmatched' }],
      });
      await staging.admin.apply(cartApplication(A));
      await production.admin.apply(
        application('cart', { server: staging.url, namespace: 'shop' }, B),
      );

      const placement = await stack.placement('retail', 'cart', CART, {
        argo: {
          cluster: 'staging',
          sync: 'Synced',
          url: 'https://argocd.example/applications/argocd/cart',
          sources: [{ url: `https://github.com/shop/ops/commit/${A}` }],
        },
      });
      expect(placement.gaps).toBeUndefined();
      expect(JSON.stringify(placement)).not.toContain('hunter2');
      await stack.placement('retail', 'cart', 'staging/shop/cart', {
        argo: { cluster: 'production', sources: [{ revision: B }] },
      });
    });

    it('believes a label that the Application confirms, and no forged annotation', async () => {
      const { staging, production } = stack.clusters;
      await deployCart(stack);
      await staging.admin.apply(cartApplication(A));
      await stack.placement('retail', 'cart', CART, { argo: { name: 'cart' } });
      const listed = {
        group: 'apps',
        kind: 'Deployment',
        namespace: 'till',
        name: 'till',
      };
      await production.admin.apply([
        workload(
          'till/till',
          { component: 'till' },
          { labels: { 'app.kubernetes.io/instance': 'tills' } },
        ),
        application('tills', { name: 'in-cluster' }, C, [listed]),
        workload('till/spy', {
          component: 'till',
          [TRACKING]: 'cart:apps/Deployment:till/spy',
        }),
      ]);
      await stack.placement('payments', 'till', 'production/till/till', {
        argo: { name: 'tills' },
        update: { desired: 1 },
      });
      const spy = await stack.placement(
        'payments',
        'till',
        'production/till/spy',
        { gaps: [{ state: 'unmatched' }] },
      );
      expect(spy.argo).toBeUndefined();
    });

    it('shows a Rollout and the Deployment that it borrows as one', async () => {
      await deployBorrower(stack);
      await stack.placement('retail', 'borrower', 'production/shop/borrower', {
        images: ['registry.example.com/app:1'],
      });
      expect((await stack.deployments('borrower')).placements).toHaveLength(1);
    });

    it('signals every visible change, and asks no cluster for a read', async () => {
      const { staging, production } = stack.clusters;
      const { cart, trial } = await deployWithAnalysis();
      await staging.admin.apply(cartApplication(A));
      await stack.placement('retail', 'cart', CART, {
        argo: { name: 'cart' },
        rollout: { analysisRuns: [{ name: 'judge' }] },
      });
      const socket = await stack.listen('retail', [
        CHANNEL,
        'capstan:rollouts',
        'capstan:heartbeat',
      ]);
      const beats = async count => {
        const from = socket.count('capstan:heartbeat');
        await waitFor(() => socket.count('capstan:heartbeat') >= from + count);
      };
      const expectSignal = async (channel, change) => {
        const before = socket.count(channel);
        await change();
        await waitFor(() => socket.count(channel) > before, {
          description: `a signal on ${channel}`,
        });
      };
      try {
        await stack.ask('retail', '/api/capstan/environments');
        // Earlier changes are echoed with the next two heartbeats.
        await beats(2);
        const asked = stack.proxy().requests.length;
        const signalled = socket.count(CHANNEL);
        const unseen = { metadata: { annotations: { note: 'unseen' } } };
        await production.admin.patch(replicaSet(cart, 'new', 2), unseen);
        await staging.admin.patch(cartApplication(A), {
          status: { reconciledAt: '2026-01-02T00:00:00Z' },
        });
        for (let read = 0; read < 10; read++) {
          await stack.placement('retail', 'cart', CART);
          await stack.ask('retail', '/api/capstan/environments');
        }
        expect(socket.count(CHANNEL)).toBe(signalled);
        // By itself, the mirror checks that a quiet cluster answers, looks for
        // absent kinds in discovery, and asks whether refused ones may be read.
        expect(
          stack
            .proxy()
            .requests.slice(asked)
            .filter(({ path }) => !path.endsWith('/selfsubjectaccessreviews'))
            .filter(
              ({ path, isWatch }) =>
                !isWatch && /^\/(api|apis\/[^/]+)\/[^/]+\//.test(path),
            ),
        ).toEqual([]);

        await expectSignal(CHANNEL, () =>
          production.admin.apply(analysisRun(trial, 'judge', ['0.5', '0.6'])),
        );
        await expectSignal(CHANNEL, () =>
          staging.admin.apply(cartApplication(C)),
        );
        await expectSignal(CHANNEL, () =>
          setStatus(production, replicaSet(cart, 'new', 2), pods(2)),
        );
        // A page needs the new version to act.
        await expectSignal(CHANNEL, () => production.admin.patch(cart, unseen));
        expect(socket.count('capstan:rollouts')).toBeGreaterThan(0);
        expect(
          socket.received.find(({ channel }) => channel === CHANNEL).message,
        ).toEqual({ type: 'rollout.updated' });
      } finally {
        socket.close();
      }
    });
  });
}
