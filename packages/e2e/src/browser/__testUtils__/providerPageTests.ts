import { waitFor } from '@capstan-gitops/devcluster';
import {
  applyCheckout,
  checkoutObjects,
  COMMIT,
} from '../../extensions/__testUtils__/exampleTools';
import { expectText } from './browserStack';

/** For a stack that has the example module and its tools. */
export function providerPageTests(stack) {
  describe("a module's workload kind and providers", () => {
    const objects = checkoutObjects('default', 'user:keeper');
    const { bundle, canary } = objects;
    const placement = name =>
      stack.page.getByRole('listitem', {
        name: `${name} in production`,
        exact: true,
      });
    async function confirm(within, name) {
      await within.getByRole('button', { name }).press('Enter');
      await stack.page
        .getByRole('dialog')
        .getByRole('button', { name })
        .press('Enter');
    }

    beforeEach(async () => {
      await applyCheckout(stack.cluster, objects);
      await stack.openComponent('checkout', 'deployments?user=keeper');
    });
    afterEach(async () => {
      for (const object of Object.values(objects))
        await stack.cluster.admin.delete(object);
    });

    it('show on the Deployments tab, follow changes and take actions', async () => {
      const { admin } = stack.cluster;
      const steered = placement('Deployment checkout');
      await expectText(
        steered,
        /Deployment · Canary\s+Paused[^]*3 of 3[^]*checkout:1\.0[^]*checkout:2\.0[^]*Waiting for approval[^]*30% of traffic[^]*Stepper manages its releases through the Canary checkout-release/,
      );
      const worker = placement('Worker.example.com receipts');
      await expectText(
        worker,
        /Healthy[^]*receipts:1\.0[^]*Shipper Bundle storefront\s+Healthy/,
      );
      expect(
        await worker
          .getByRole('link', { name: 'c0ffee1' })
          .getAttribute('href'),
      ).toBe(`https://git.example/shop/ops/commit/${COMMIT}`);
      expect(await placement('Deployment checkout-primary').count()).toBe(0);

      await confirm(steered, 'Approve');
      await waitFor(async () =>
        expect((await admin.get(canary)).spec.approved).toBe('r2'),
      );
      await admin.patch(canary, {
        status: { phase: 'Progressing', weight: 60 },
      });
      await expectText(steered, /Progressing[^]*60% of traffic/);

      await confirm(worker, 'Suspend');
      await expectText(worker, /Shipper Bundle storefront\s+Paused[^]*Resume/);
      expect((await admin.get(bundle)).spec.suspend).toBe(true);
    });
  });
}
