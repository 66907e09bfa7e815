import { waitFor } from '@capstan-gitops/devcluster';
import { writeFileSync } from 'node:fs';
import { katalogOf } from './submittedKinds';
import type { submittingStack } from './submittingStack';

/** These come last: they change the Katalogs, and leave the cluster down. */
export function reloadingTests(forms: ReturnType<typeof submittingStack>) {
  const { stack, katalogPath, schemaOf, send, committed } = forms;

  describe('a Katalog', () => {
    it('reloads, and keeps its last good version when it breaks', async () => {
      const description = 'Costs ${{ secrets.token }}';
      writeFileSync(katalogPath, katalogOf(['shop'], { description }));
      await stack.eventually('template:default/capstan-shop', {
        metadata: { description },
      });
      await waitFor(
        async () => (await schemaOf('shop')).description === description,
      );

      writeFileSync(katalogPath, katalogOf(['shop'], { colour: 'red' }));
      await waitFor(async () =>
        expect(await schemaOf('shop')).toMatchObject({
          description,
          katalog: {
            state: 'stale',
            errors: [{ file: katalogPath, key: 'spec.crds.shop.serve.colour' }],
          },
        }),
      );
    });

    it("keeps the CRD's schema through a reload in an outage, and guesses no type", async () => {
      await stack.clusters.staging.stopApiServer();
      writeFileSync(katalogPath, katalogOf(['shop'], { description: 'Later' }));
      await waitFor(async () => {
        const [shop, topic] = await Promise.all(
          ['shop', 'topic'].map(schemaOf),
        );
        expect(shop).toMatchObject({
          description: 'Later',
          crd: { state: 'stale', complete: true },
        });
        expect(topic.crd).toMatchObject({ state: 'stale', complete: false });
      });
      const entry = { name: 'late', replicas: '3' };
      expect((await send('apply', entry)).status).toBe(200);
      expect((await committed('late')).spec).toMatchObject({ replicas: 3 });
      expect(await send('apply', { ...entry, target: 'topic' })).toMatchObject({
        status: 503,
        body: { message: expect.stringContaining('The type of replicas') },
      });
    });

    it('takes a template away with its target', async () => {
      await stack.git.commit({ 'katalog.yaml': katalogOf(['cache', 'queue']) });
      await stack.gone('template:default/capstan-topic');
      expect(await stack.has('template:default/capstan-shop')).toBe(true);
    });
  });
}
