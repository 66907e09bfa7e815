import type { submittingStack } from './submittingStack';

const cache = (name: string, metadata = {}) => ({
  apiVersion: 'platform.myorg.io/v1',
  kind: 'Cache',
  metadata: { name, namespace: 'apps', ...metadata },
});

export function retiringTests({
  stack,
  call,
  send,
}: ReturnType<typeof submittingStack>) {
  const admin = () => stack.clusters.staging.admin;
  const plan = async (name: string) =>
    (
      await call(
        `/api/capstan/v1/retirements/cache/${name}?namespace=apps`,
        'payments',
      )
    ).body;
  const retire = ({ target, version }, query = '') =>
    call(`/api/capstan/v1/retirements${query}`, 'payments', {
      target,
      version,
    });
  const create = (name: string) =>
    send('apply', { target: 'cache', name, team: 'payments' });

  describe('retiring what was applied directly', () => {
    it('deletes the version that was seen, but not on a dry run', async () => {
      await create('old');
      const first = await plan('old');
      await send('apply?update=true', {
        target: 'cache',
        name: 'old',
        team: 'payments',
        replicas: 5,
      });
      expect((await retire(first)).status).toBe(409);

      const seen = await plan('old');
      expect(seen.refusal).toBeUndefined();
      expect((await retire(seen, '?dryRun=true')).status).toBe(200);
      await admin().get(cache('old'));
      const { status, body } = await retire(seen);
      expect([status, body.repeated]).toEqual([200, undefined]);
      await expect(admin().get(cache('old'))).rejects.toThrow(/not found/);
      expect((await retire(seen)).body.repeated).toBe(true);
    });

    it('says that one with a finalizer is on its way', async () => {
      await create('slow');
      await admin().apply(cache('slow', { finalizers: ['example.com/wait'] }));
      const seen = await plan('slow');
      expect((await retire(seen)).status).toBe(200);
      expect((await plan('slow')).underWay).toEqual({});
      expect((await retire(seen)).body.repeated).toBe(true);
    });

    it('leaves what no form has written', async () => {
      await admin().apply(
        cache('by-hand', { annotations: { 'farm.io/owner': 'payments' } }),
      );
      const seen = await plan('by-hand');
      expect(seen.refusal).toContain('No form has written');
      expect((await retire(seen)).status).toBe(409);
      await admin().get(cache('by-hand'));
    });
  });
}
