import { waitFor } from '@capstan-gitops/devcluster';
import {
  placementsOf,
  problemsOf,
} from '../../catalog/__testUtils__/catalogStack';
import {
  catalogInfo,
  entity,
  namespace,
  workload,
} from '../../catalog/__testUtils__/manifests';
import { reportOn, result } from './manifests';

const RETAIL = 'group:default/retail';
const PAYMENTS = 'group:default/payments';

/** Retail owns the Namespace `shop`, and payments `till`. */
export function tenancyTests(stack) {
  const get = async (team, path) =>
    stack.backstage.fetch(`/api/capstan${path}`, {
      token: await stack.tokenOf(team),
    });
  const read = async (team, path) => (await get(team, path)).json();
  const tabOf = name => `/entities/component/default/${name}/deployments`;
  const placed = (name, count) =>
    stack.eventually(name, found =>
      expect(placementsOf(found)).toHaveLength(count),
    );

  /** A workload that fails a policy named after its path. */
  async function failing(path, keys) {
    const object = await stack.apply(workload(path, keys));
    await stack.apply(reportOn(object, [result(path)]));
  }

  async function register(name, owner) {
    const file = catalogInfo(entity('Component', name, { owner }));
    await stack.git.commit({ [`${name}.yaml`]: file });
    return stack.register(`${name}.yaml`);
  }

  const expectSeen = (team, name, paths) =>
    waitFor(async () => {
      const [rows, results] = await Promise.all([
        read(team, `/environments?search=${name}`),
        read(team, `/policy/results?search=/${name}`),
      ]);
      expect([
        rows.items.map(it => `${it.namespace}/${it.name}`).sort(),
        results.items.map(it => it.policy).sort(),
      ]).toEqual([paths, paths]);
    });

  describe('two teams', () => {
    it('get an entity each for one name, and see only their own', async () => {
      await failing('shop/gateway', { component: 'gateway' });
      const first = await placed('gateway', 1);
      await failing('till/gateway', { component: 'gateway' });
      const second = await placed('gateway-payments', 1);

      expect(second.spec.owner).toBe(PAYMENTS);
      expect(problemsOf(second)).toContain('went to another team');
      expect(await stack.get('gateway')).toEqual(first);
      expect(await read('payments', tabOf('gateway-payments'))).toMatchObject({
        placements: [{ namespace: 'till' }],
        problems: [{ type: 'name-taken' }],
      });
      expect(await read('retail', tabOf('gateway'))).toMatchObject({
        placements: [{ namespace: 'shop' }],
        problems: [],
      });
      expect((await get('retail', tabOf('gateway-payments'))).status).toBe(403);
      await expectSeen('retail', 'gateway', ['shop/gateway']);
      await expectSeen('payments', 'gateway', ['till/gateway']);
    });

    it('are told apart by their files, in a Namespace without an owner', async () => {
      const fileOf = owner =>
        catalogInfo(entity('Component', 'meter', { owner }));
      await stack.git.commit({
        'retail/meter.yaml': fileOf('retail'),
        'payments/meter.yaml': fileOf('payments'),
      });
      for (const [team, name] of [
        ['retail', 'meter'],
        ['payments', 'meter-payments'],
      ]) {
        await stack.apply([
          namespace('apps'),
          workload(`apps/${name}`, {
            component: 'meter',
            'catalog-url': stack.git.fileUrl(`${team}/meter.yaml`),
          }),
        ]);
        await stack.eventually(name, { spec: { owner: team } });
      }
      expect(placementsOf(await stack.get('meter'))).toEqual([
        'production/apps/Deployment/meter',
      ]);
      expect(await read('retail', tabOf('meter'))).toMatchObject({
        placements: [{ name: 'meter' }],
      });
    });

    it("show a guest marked, and still to its Namespace's team", async () => {
      await failing('shop/lobby', { component: 'lobby' });
      const before = await placed('lobby', 1);
      await failing('till/lobby', {
        component: 'lobby',
        owner: 'retail',
        links: 'Sign in|https://till.example/',
        'depends-on': 'resource:till-db',
      });
      const after = await placed('lobby', 2);

      const substanceOf = ({ metadata, spec, relations, status }) => [
        metadata.links,
        {
          ...metadata.annotations,
          'capstan/placements': '',
          'capstan/revision': '',
        },
        spec,
        relations,
        status,
      ];
      expect(substanceOf(after)).toEqual(substanceOf(before));
      const { placements } = await read('retail', tabOf('lobby'));
      expect(placements.map(it => it.guest)).toEqual([
        undefined,
        { namespaceOwner: PAYMENTS },
      ]);
      await expectSeen('payments', 'lobby', ['till/lobby']);
    });

    it("leave each other's registered components alone", async () => {
      await register('kiosk', 'retail');
      const before = await stack.eventually('kiosk');
      await failing('till/kiosk', { component: 'kiosk' });
      await placed('kiosk-payments', 1);
      expect(await stack.get('kiosk')).toEqual(before);
      expect((await read('retail', tabOf('kiosk'))).placements).toEqual([]);
    });

    it('keep their workloads from a registration of their name', async () => {
      await failing('till/vault', { component: 'vault' });
      await placed('vault', 1);
      const unregister = await register('vault', 'retail');
      await placed('vault-payments', 1);
      await stack.eventually('vault', { spec: { owner: 'retail' } });
      expect((await read('retail', tabOf('vault'))).placements).toEqual([]);
      await expectSeen('retail', 'vault', []);

      await unregister();
      await stack.eventually('vault', { spec: { owner: PAYMENTS } });
      await stack.gone('vault-payments');
    });

    it('hand a component over one cluster at a time, and keep its uid', async () => {
      const clusters = [stack.clusters.staging, stack.clusters.production];
      for (const { admin } of clusters) {
        await admin.apply([
          namespace('depot', { owner: 'retail' }),
          workload('depot/depot', { component: 'depot' }),
        ]);
      }
      const before = await placed('depot', 2);
      expect(before.spec.owner).toBe(RETAIL);

      await clusters[0].admin.apply(namespace('depot', { owner: 'payments' }));
      const during = await stack.eventually('depot', found =>
        expect(problemsOf(found)).toContain('disagree on the owner'),
      );
      expect(placementsOf(during)).toHaveLength(2);
      await clusters[1].admin.apply(namespace('depot', { owner: 'payments' }));
      const after = await stack.eventually('depot', found =>
        expect([found.spec.owner, found.status]).toEqual([PAYMENTS, undefined]),
      );
      expect(after.metadata.uid).toBe(before.metadata.uid);
      expect(placementsOf(after)).toHaveLength(2);
      expect(await stack.has('depot-payments')).toBe(false);
    });

    it('keep who was first through a restart, whichever workload is older', async () => {
      await stack.apply(workload('till/elder'));
      await stack.apply(workload('shop/younger', { component: 'sundial' }));
      const { uid } = (await placed('sundial', 1)).metadata;
      await stack.apply(workload('till/elder', { component: 'sundial' }));
      await placed('sundial-payments', 1);

      await stack.backstage.restart();
      await stack.component('shop/after-restart');
      await stack.eventually('after-restart');
      expect(await stack.get('sundial')).toMatchObject({
        metadata: { uid },
        spec: { owner: RETAIL },
      });
      expect(await stack.has('sundial-payments')).toBe(true);
    });
  });
}
