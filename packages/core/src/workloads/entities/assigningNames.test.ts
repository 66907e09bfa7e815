import fc from 'fast-check';
import { settingsWith } from '../__testUtils__/modelCatalog';
import { assignNames } from './assignNames';

const team = (name: string) => `group:default/${name}`;

/** An object at `namespace/name`. Each namespace belongs to the team of its name. */
function request(path: string, { wants = 'orders', born = 0, owner } = {}) {
  const [namespace, name] = path.split('/');
  return {
    object: { cluster: 'lab', namespace, kind: 'Queue', name },
    createdAt: new Date(born).toISOString(),
    entity: { kind: 'Resource', metadata: { name: wants }, spec: { owner } },
  };
}

function assign(requests, { previous = new Map(), holder, claims = [] } = {}) {
  const names = {
    previous,
    owningTeamOf: ref =>
      ref === 'resource:default/orders' ? holder : undefined,
    teamOf: ({ namespace }, { owner }) => ({
      namespace,
      tenant: team(namespace),
      voice: owner ?? team(namespace),
    }),
  };
  const result = assignNames(requests, names, settingsWith({ claims }));
  const given = result.assigned.map(({ request: { object }, entityRef }) => [
    `${object.namespace}/${object.name}`,
    entityRef.split('/')[1],
  ]);
  return { ...result, given: Object.fromEntries(given) };
}

it("lets one team's objects share a name, and gives another team its own", () => {
  const requests = ['shop/a', 'bank/b', 'shop/c'].map((path, born) =>
    request(path, { born }),
  );
  expect(assign(requests).given).toEqual({
    'shop/a': 'orders',
    'bank/b': 'orders-bank',
    'shop/c': 'orders',
  });
});

it('keeps off a name that another source has for another team, even when naming that owner', () => {
  const members = [{ namespace: 'shop', tenant: team('shop') }];
  const holder = { owner: team('shop'), members, sharedWith: [] };
  const requests = [request('shop/a'), request('bank/b', { owner: 'shop' })];
  expect(assign(requests, { holder }).given).toEqual({
    'shop/a': 'orders',
    'bank/b': 'orders-shop',
  });
});

it('gives an object no owner that its namespace may not claim', () => {
  const claims = [{ owner: team('shop'), namespaces: ['shop'] }];
  const [name] = assign([request('bank/b', { owner: 'shop' })], {
    claims,
  }).assigned;
  expect(name.owner).toBe(team('bank'));
});

it('takes no name from an object when another, of any age, asks for it', () => {
  const wish = fc.constantFrom('orders', 'orders-a', 'orders-b', 'stock');
  const object = fc.tuple(fc.constantFrom('a', 'b', 'c'), wish, fc.nat(9));
  const requestsOf = objects =>
    objects.map(([space, wants, born], at) =>
      request(`${space}/${at}`, { wants, born }),
    );
  fc.assert(
    fc.property(
      fc.array(object, { minLength: 1 }),
      fc.nat(),
      wish,
      (objects, pick, wants) => {
        const before = assign(requestsOf(objects));
        const at = pick % objects.length;
        const [space, , born] = objects[at];
        const after = assign(
          requestsOf(objects.with(at, [space, wants, born])),
          { previous: before.reserved },
        );
        const { [`${space}/${at}`]: _changed, ...others } = before.given;
        expect(after.given).toMatchObject(others);
        for (const { members } of after.reserved.values())
          expect(new Set(members.map(it => it.tenant)).size).toBe(1);
      },
    ),
    { seed: 3, numRuns: 500 },
  );
});
