import { waitFor } from '@capstan-gitops/devcluster';
import { writeFileSync } from 'node:fs';
import { namespace, workload } from '../../catalog/__testUtils__/manifests';
import { crd } from '../../operators/__testUtils__/manifests';
import { katalogOf } from './submittedKinds';
import { pathOf, type submittingStack } from './submittingStack';

/** What a form may not do to another team. They share the caller's Backstage. */
export function tenancyTests(forms: ReturnType<typeof submittingStack>) {
  const { stack, katalogPath, send, file, committed } = forms;
  const errorsOf = async (values: object, team: string, query = '') =>
    (await send(`preview${query}`, values, team)).body.violations;

  describe('a form, beside other teams', () => {
    beforeAll(async () => {
      const labels = {
        'olm.operatorframework.io/owner-kind': 'ClusterExtension',
        'olm.operatorframework.io/owner-name': 'pumpworks',
      };
      await stack.clusters.staging.admin.apply([
        namespace('vault', { owner: 'payments' }),
        workload('vault/ledger', { component: 'ledger' }),
        crd('pumps.acme.example.com', 'Pump', { labels }),
      ]);
      await stack.eventually('ledger');
      await stack.eventually('pumpworks');
    });

    it.each([
      ['ledger', 'retail', 'retail'],
      ['ledger', 'payments', 'retail'],
      ['ledger', 'payments', 'no-team'],
      ['ledger', 'retail', undefined],
      ['pumpworks', 'retail', 'retail'],
      ['pumpworks', 'payments', undefined],
    ])('finds %s taken for %s, as %s', async (name, team, caller) => {
      const message = expect.stringContaining('The name is taken');
      for (const [route, target] of [
        ['apply', 'shop'],
        ['apply?update=true', 'shop'],
        ['proposals', 'queue'],
      ])
        expect(await send(route, { target, name, team }, caller)).toMatchObject(
          { status: 409, body: { message } },
        );
      expect(await errorsOf({ name, team }, caller)).toMatchObject([
        { key: 'name', severity: 'error', message },
      ]);
      expect(await file(pathOf(name))).toBeUndefined();
    });

    it('lets a team add to its own component', async () => {
      const { status } = await send(
        'apply?dryRun=true',
        { name: 'ledger' },
        'payments',
      );
      expect(status).toBe(200);
    });

    it("shows a resource on its own team's component, and not on a namesake", async () => {
      const { admin } = stack.clusters.staging;
      const formsOf = async (name: string, team: string) =>
        (
          await forms.call(
            `/api/capstan/entities/component/default/${name}/forms`,
            team,
          )
        ).body.resources;
      const values = { name: 'echo', team: 'retail' };
      expect((await send('apply', values, 'retail')).status).toBe(200);
      await admin.apply(workload('vault/echo', { component: 'echo' }));
      await stack.eventually('echo');
      await admin.apply(
        workload('apps/echo', { component: 'echo', owner: 'retail' }),
      );
      await stack.eventually('echo-retail');
      await waitFor(async () => {
        expect(await formsOf('echo-retail', 'retail')).toMatchObject([
          { name: 'echo' },
        ]);
        expect(await formsOf('echo', 'payments')).toEqual([]);
        const status = '/api/capstan/v1/resources/shop/echo?namespace=apps';
        expect((await forms.call(status, 'retail')).body.entityRef).toBe(
          'component:default/echo-retail',
        );
      });
    });

    it('needs a permission to name another team as the owner, in an edit too', async () => {
      const message = expect.stringContaining('capstan.form.assign');
      const refused = { status: 403, body: { message } };
      const gift = { name: 'gift', team: 'payments' };
      expect(await send('apply', gift, 'retail')).toMatchObject(refused);
      expect(
        await send('proposals', { ...gift, target: 'queue' }, 'no-team'),
      ).toMatchObject(refused);
      expect(await errorsOf(gift, 'retail')).toMatchObject([
        { key: 'team', severity: 'error', message },
      ]);

      await send('apply', { ...gift, team: 'retail' }, 'retail');
      expect(await send('apply?update=true', gift, 'retail')).toMatchObject(
        refused,
      );
      expect((await committed('gift')).metadata.labels.team).toBe('retail');
    });

    it("needs it to choose another team's Namespace, but not for one that the Katalog names", async () => {
      const values = { name: 'vault', team: 'retail' };
      const serveIn = (template: string, status: number) => {
        writeFileSync(
          katalogPath,
          katalogOf(['shop'], { namespace: template }),
        );
        return waitFor(async () => {
          const { body } = await send('preview', values);
          expect(body.resource.namespace).toBe(
            template === 'apps' ? 'apps' : 'vault',
          );
          const answer = await send('apply?dryRun=true', values, 'retail');
          expect(answer.status).toBe(status);
          return answer.body;
        });
      };
      try {
        expect((await serveIn('{{ .metadata.name }}', 403)).message).toContain(
          'The namespace vault belongs to payments',
        );
        await serveIn('vault', 200);
      } finally {
        await serveIn('apps', 200);
      }
    });
  });
}
