import { waitFor } from '@capstan-gitops/devcluster';
import { writeFileSync } from 'node:fs';
import { katalogOf } from './submittedKinds';
import { pathOf, type submittingStack } from './submittingStack';

/** What stops the delivery of a whole folder. Each test puts its fault right again. */
export function stoppingTests(forms: ReturnType<typeof submittingStack>) {
  const { stack, katalogPath, schemaOf, call, send, file, runTemplate } = forms;
  const GOOD = katalogOf(['shop']);

  /** Waits until the form and the list of Katalogs both give these reasons. */
  const expectStoppages = (expected: (stoppages) => void) =>
    waitFor(async () => {
      const { katalogs } = await stack.json('/api/capstan/v1/schema');
      for (const katalog of [katalogs[0], (await schemaOf('shop')).katalog]) {
        expect(katalog.unchecked).toEqual([]);
        expected(katalog.stoppages);
      }
    });
  const expectDelivery = () =>
    expectStoppages(stoppages => expect(stoppages).toEqual([]));
  const expectStoppage = (path: string, words: string) =>
    expectStoppages(stoppages =>
      expect(stoppages).toContainEqual(
        expect.objectContaining({
          file: path,
          message: expect.stringContaining(words),
        }),
      ),
    );

  describe('delivery', () => {
    beforeAll(() => send('apply', { name: 'elder' }));
    afterEach(async () => {
      writeFileSync(katalogPath, GOOD);
      await expectDelivery();
    });

    it('stops when a Katalog requires what older resources lack, and a submission says so', async () => {
      const labels = { team: {}, tier: { label: 'Tier', required: true } };
      writeFileSync(katalogPath, katalogOf(['shop'], { labels }));
      await expectStoppage(pathOf('elder'), 'Shop elder: Tier is required');

      const shownTo = async (team: string) =>
        (await call('/api/capstan/v1/schema', team)).body.katalogs[0].stoppages;
      expect(JSON.stringify(await shownTo('payments'))).toContain('elder');
      expect(await shownTo('no-team')).toEqual([
        { file: 'resources', message: expect.stringContaining('may not read') },
      ]);

      const values = { name: 'younger', tier: 'web' };
      const { output } = await runTemplate('shop', values, 'payments');
      expect(output.text[0].content).toMatch(
        /was committed[^]*Delivery has stopped[^]*Tier is required/,
      );
      const { body } = await send('apply?update=true', {
        name: 'elder',
        tier: 'web',
      });
      expect(body.commit).toBeDefined();
      expect(JSON.stringify(body.stoppages ?? [])).not.toContain('elder');
    });

    it.each([
      [
        'an unknown key',
        '"enabled"',
        '"colour": 1, "enabled"',
        katalogPath,
        'colour',
      ],
      [
        'a typo in a template',
        '.spec.image }}',
        '.spec.imag }}',
        pathOf('elder'),
        'deployments[0].image',
      ],
    ])('stops with %s', async (_, good, bad, path, words) => {
      writeFileSync(katalogPath, GOOD.replace(good, bad));
      await expectStoppages(stoppages =>
        expect(
          JSON.stringify(stoppages.filter(it => it.file === path)),
        ).toContain(words),
      );
    });

    it('stops when a Katalog no longer matches its resources, and adds none to them', async () => {
      writeFileSync(katalogPath, GOOD.replace('myorg.io', 'myrog.io'));
      await expectStoppage(
        pathOf('elder'),
        'Shop elder of platform.myorg.io/v1 matches no Katalog',
      );
      expect((await send('apply', { name: 'stray' })).status).toBe(409);
      expect(await file(pathOf('stray'))).toBeUndefined();
    });

    it('is said to stop when a typo takes the whole form away', async () => {
      writeFileSync(katalogPath, GOOD.replace('"Shop"', '"Shpo"'));
      await waitFor(async () => {
        const { katalogs } = await stack.json('/api/capstan/v1/schema');
        expect(JSON.stringify(katalogs[0].stoppages)).toContain(
          'the form shop is gone',
        );
      });
      writeFileSync(katalogPath, GOOD);
      await waitFor(() => schemaOf('shop'));
    });

    it('is not said to work while the repository is down', async () => {
      stack.git.failWith(502);
      await waitFor(async () =>
        expect((await schemaOf('shop')).katalog.unchecked).toEqual([
          expect.stringContaining('502'),
        ]),
      ).finally(() => stack.git.failWith());
    });
  });
}
