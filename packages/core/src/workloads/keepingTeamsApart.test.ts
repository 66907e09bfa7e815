import { messagesOf } from './__testUtils__/modelCatalog';
import { definition, group, twoTenants } from './__testUtils__/tenants';

const api = (keys = {}) => ({ component: 'api', ...keys });
const RED_FILE = { 'catalog-url': 'https://red.example/' };
const BLUE_FILE = { 'catalog-url': 'https://blue.example/' };

function withoutPlacements(entity) {
  const annotations = { ...entity.metadata.annotations };
  delete annotations['capstan/placements'];
  return { ...entity, metadata: { ...entity.metadata, annotations } };
}

let fleet: ReturnType<typeof twoTenants>;
beforeEach(() => {
  fleet = twoTenants();
});

describe('two teams that choose one name', () => {
  it('get an entity each, and the second is told why', () => {
    fleet.apply('r/api', api());
    const before = fleet.component('api');
    fleet.apply('b/api', api({ tags: 'blue' }));
    expect(fleet.outline()).toEqual({
      api: 'red: r/api',
      'api-blue': 'blue: b/api',
    });
    expect(fleet.component('api')).toEqual(before);
    expect(messagesOf(fleet.component('api-blue'))).toEqual([
      expect.stringContaining('component:default/api went to another team'),
    ]);
  });

  it('keep their names after a restart, though the second has the older workload', () => {
    fleet.apply('b/old', { component: 'old' });
    fleet.apply('r/api', api());
    fleet.apply('b/old', api());
    fleet.restart();
    expect(fleet.outline()).toEqual({
      api: 'red: r/api',
      'api-blue': 'blue: b/old',
    });
  });

  it('keep the second name when the first is free again', () => {
    fleet.apply('r/api', api());
    fleet.apply('b/api', api());
    fleet.remove('r/api');
    fleet.wait(61);
    fleet.apply('b/api@stg', api());
    expect(fleet.outline()).toEqual({ 'api-blue': 'blue: b/api b/api@stg' });

    for (const component of ['api-blue', 'api'])
      for (const path of ['b/api', 'b/api@stg'])
        fleet.apply(path, { component });
    expect(fleet.outline()).toEqual({ api: 'blue: b/api b/api@stg' });
  });

  it.each([
    [59, 'api-blue'],
    [61, 'api'],
  ])('%i minutes after the first left, give the second %s', (minutes, name) => {
    fleet.apply('r/api', api());
    fleet.remove('r/api');
    fleet.wait(minutes);
    fleet.apply('b/api', api());
    expect(fleet.outline()).toEqual({ [name]: 'blue: b/api' });
  });

  it('number the second name if that is taken too', () => {
    fleet.apply('r/api', api());
    fleet.apply('r/decoy', { component: 'api-blue' });
    fleet.apply('b/api', api());
    expect(fleet.outline()).toEqual({
      api: 'red: r/api',
      'api-blue': 'red: r/decoy',
      'api-blue-2': 'blue: b/api',
    });
  });

  it('are told apart by their own word in a shared Namespace', () => {
    fleet.apply('shared/one', api({ owner: 'red' }));
    fleet.apply('shared/two', api({ owner: 'blue' }));
    expect(fleet.outline()).toEqual({
      api: 'red: shared/one',
      'api-blue': 'blue: shared/two',
    });
  });

  it('are told apart by Namespaces that are named like their Groups', () => {
    for (const team of ['green', 'pink']) {
      fleet.world.groups.add(group(team));
      fleet.apply(`${team}/api`, api());
    }
    expect(fleet.outline()).toEqual({
      api: 'green: green/api',
      'api-pink': 'pink: pink/api',
    });
    expect(messagesOf(fleet.component('api-pink')).join()).toContain(
      'because its Namespace has that name',
    );
  });

  it.each([
    ['an annotation', { owner: 'red' }],
    ['a file', RED_FILE],
  ])(
    "are told apart by the second's file, where the first has %s",
    (_, keys) => {
      fleet.write('red', definition('Component', 'api', 'red'));
      fleet.apply('till/api');
      fleet.apply('shop/api', api(keys));
      const before = fleet.component('api');
      fleet.apply('till/api', api(BLUE_FILE));
      expect(fleet.outline()).toEqual({ api: 'red: shop/api' });

      fleet.write(
        'blue',
        definition('Component', 'api', 'blue', { title: 'B' }),
      );
      fleet.restart();
      expect(fleet.component('api')).toEqual(before);
      expect(fleet.outline()['api-blue']).toBe('blue: till/api');
      expect(fleet.component('api-blue').metadata.title).toBe('B');
    },
  );

  it.each(['red', 'blue'])("stay apart while %s's file is broken", broken => {
    const write = team =>
      fleet.write(team, definition('Component', 'api', team));
    write(broken === 'red' ? 'blue' : 'red');
    fleet.write(broken);
    fleet.apply('shop/api', api(RED_FILE));
    fleet.apply('till/api', api(BLUE_FILE));
    expect(fleet.outline().api).toMatch(/: shop\/api$/);
    write(broken);
    expect(Object.values(fleet.outline())).toEqual([
      'red: shop/api',
      'blue: till/api',
    ]);
    expect(fleet.outline().api).toBe('red: shop/api');
  });

  it('count the default owner as a team', () => {
    fleet = twoTenants({ defaultOwner: group('red') });
    fleet.apply('shop/api', api());
    fleet.apply('b/api', api());
    fleet.apply('r/api', api());
    fleet.apply('mall/api', api());
    expect(fleet.outline()).toEqual({
      api: 'red: shop/api r/api mall/api',
      'api-blue': 'blue: b/api',
    });
  });
});

describe("a workload that names another team's component", () => {
  it.each(['blue', 'red'])('takes nothing with a file that names %s', owner => {
    fleet.apply('r/api', api());
    const before = fleet.component('api');
    fleet.write('blue', definition('Component', 'api', owner, { title: 'B' }));
    fleet.apply('b/api', api(BLUE_FILE));
    expect(fleet.component('api')).toEqual(before);
    expect(fleet.outline()['api-blue']).toBe('blue: b/api');
  });

  it('changes nothing on a registered one', () => {
    fleet.register('api', definition('Component', 'api', 'red'));
    const before = fleet.component('api');
    fleet.apply('b/api', api());
    expect(fleet.component('api')).toEqual(before);
    expect(fleet.outline()).toEqual({ api: 'red:', 'api-blue': 'blue: b/api' });
  });

  it.each([false, true])(
    'and that team as owner only shows there (registered: %s)',
    isRegistered => {
      if (isRegistered)
        fleet.register('api', definition('Component', 'api', 'red'));
      else fleet.apply('r/api', api());
      const before = withoutPlacements(fleet.component('api'));
      fleet.write('blue', definition('Component', 'api', 'red'));
      fleet.apply(
        'b/guest',
        api({
          ...BLUE_FILE,
          owner: 'red',
          title: 'Ours',
          links: 'Sign in|https://blue.example/',
          'depends-on': 'resource:db',
          environment: 'canary',
          'backstage.io/kubernetes-id': 'guest',
          ownr: 'typo',
        }),
      );
      expect(fleet.outline().api).toMatch(/^red:.* \(b\/guest\)$/);
      expect(withoutPlacements(fleet.component('api'))).toEqual(before);
    },
  );

  it("stays a guest while the owner's workloads are away", () => {
    fleet.apply('r/api', api());
    fleet.apply('b/api', api({ owner: 'red', title: 'Ours' }));
    fleet.remove('r/api');
    fleet.restart();
    expect(fleet.outline()).toEqual({ api: 'red: (b/api)' });
    expect(JSON.stringify(fleet.component('api'))).not.toMatch(/Ours|selector/);
    fleet.wait(61);
    expect(fleet.outline()).toEqual({ api: 'red: b/api' });
  });

  it('shows to no other owner than the one that it names', () => {
    const file = { ...BLUE_FILE, component: 'till', owner: 'green' };
    fleet.apply('b/api', api({ owner: 'green' }));
    fleet.apply('r/api', api({ owner: 'green' }));
    fleet.write(
      'blue',
      ...['till', 'api'].map(it => definition('Component', it, 'blue')),
    );
    fleet.apply('b/till', file);
    expect(fleet.outline().api).toBe('blue: b/api');
  });

  it('is only a guest when it has no owner and runs elsewhere', () => {
    fleet.apply('r/api', api());
    fleet.apply('sandbox/api', api({ title: 'Mine' }));
    expect(fleet.outline()).toEqual({ api: 'red: r/api (sandbox/api)' });
    expect(fleet.component('api').metadata.title).toBeUndefined();
  });
});

describe("a registration of another team's component", () => {
  it.each([[['blue']], [['red', 'blue']]])(
    'with the owners %j never gets its workloads, and gives the name back',
    owners => {
      fleet.apply('r/api', api());
      for (const owner of owners)
        fleet.register('api', definition('Component', 'api', owner));
      expect(fleet.outline()).toEqual({
        api: 'blue:',
        'api-red': 'red: r/api',
      });
      fleet.restart();
      fleet.register('api');
      expect(fleet.outline()).toEqual({ api: 'red: r/api' });
    },
  );
});

it('keeps a registration from a workload whose own file names its team', () => {
  fleet.write('red', definition('Component', 'api', 'red'));
  fleet.apply('shop/api', api(RED_FILE));
  fleet.register('api', definition('Component', 'api', 'blue'));
  expect(fleet.outline()).toEqual({ api: 'blue:', 'api-red': 'red: shop/api' });
});

describe("a file's other entities", () => {
  it("stay with the team that brought them first, and the second's problem says so", () => {
    for (const [team, path, file] of [
      ['red', 'r/cart', RED_FILE],
      ['blue', 'b/till', BLUE_FILE],
    ]) {
      const component = path.split('/')[1];
      fleet.write(
        team,
        definition('Component', component, team),
        definition('API', 'orders', team),
      );
      fleet.apply(path, { component, ...file });
    }
    fleet.restart();
    expect(fleet.entities['api:default/orders'].spec.owner).toBe('red');
    expect(messagesOf(fleet.component('till'))).toEqual([
      expect.stringContaining('had the name api:default/orders first'),
    ]);
  });
});

describe('what is honest', () => {
  it('lets a workload name its own owner in a Namespace that a team shares out', () => {
    fleet.apply('r/till', { component: 'till', owner: 'green' });
    fleet.apply('r/till@stg', { component: 'till', owner: 'green' });
    expect(fleet.outline()).toEqual({ till: 'green: r/till r/till@stg' });
    expect(messagesOf(fleet.component('till'))).toEqual([]);
  });

  it("keeps one component in a team's several Namespaces and clusters", () => {
    fleet.apply('r/api', api());
    fleet.apply('r2/api@stg', api());
    fleet.apply('shared/api', api({ owner: 'red' }));
    expect(fleet.outline()).toEqual({
      api: 'red: r/api r2/api@stg shared/api',
    });
  });

  it('needs the owner on one workload only, where no Namespace has one', () => {
    fleet.apply('shop-stg/api@stg', api({ owner: 'red' }));
    fleet.apply('shop/api', api());
    expect(fleet.outline()).toEqual({ api: 'red: shop-stg/api@stg shop/api' });
  });

  it.each([
    ['r', 'r@stg'],
    ['r@stg', 'r'],
  ])('hands a component over in %s, then in %s', (first, second) => {
    fleet.apply('r/api', api());
    fleet.apply('r/api@stg', api());
    fleet.own(first, 'blue');
    fleet.restart();
    expect(fleet.outline()).toEqual({
      api: expect.stringMatching(/: r\/api r\/api@stg$/),
    });
    fleet.own(second, 'blue');
    expect(fleet.outline()).toEqual({ api: 'blue: r/api r/api@stg' });

    fleet.apply('r2/api', api());
    expect(fleet.outline()['api-red']).toBe('red: r2/api');
  });

  it('keeps the name for a workload that comes back with its owner corrected', () => {
    fleet.apply('shop/api', api({ owner: 'redd' }));
    fleet.remove('shop/api');
    fleet.apply('shop/api', api({ owner: 'red' }));
    expect(fleet.outline()).toEqual({ api: 'red: shop/api' });
  });

  it("follows a file's owner, past an annotation that is out of date", () => {
    fleet.write('red', definition('Component', 'api', 'red'));
    fleet.apply('shop/api', api({ ...RED_FILE, owner: 'red' }));
    fleet.apply('mall/api', api(RED_FILE));
    fleet.write('red', definition('Component', 'api', 'green'));
    expect(fleet.outline()).toEqual({ api: 'green: shop/api mall/api' });
  });

  it('brings a workload back once its file is mended and names the team', () => {
    fleet.write('red');
    fleet.apply('shop/api', api({ owner: 'red' }));
    fleet.apply('mall/api', api(RED_FILE));
    fleet.write('red', definition('Component', 'api', 'red'));
    expect(fleet.outline()).toEqual({ api: 'red: shop/api mall/api' });
  });

  it("hands it over by moving it to the new owner's Namespace", () => {
    fleet.apply('r/api', api({ owner: 'blue' }));
    fleet.apply('b/api', api());
    expect(fleet.outline()).toEqual({ api: 'blue: b/api (r/api)' });
    fleet.remove('r/api');
    expect(fleet.outline()).toEqual({ api: 'blue: b/api' });
  });

  it.each(['Namespace', 'file'])(
    'hands a registered component over, the %s first',
    first => {
      const steps = [
        () => fleet.own('r', 'blue'),
        () => fleet.register('api', definition('Component', 'api', 'blue')),
      ];
      fleet.register('api', definition('Component', 'api', 'red'));
      fleet.apply('r/api', api());
      for (const step of first === 'file' ? steps.reverse() : steps) {
        step();
        expect(fleet.outline()).toEqual({
          api: expect.stringMatching(/: r\/api$/),
        });
      }
    },
  );

  it('shares a component once each team names the other', () => {
    fleet.apply('r/api', api({ 'shared-with': 'blue' }));
    fleet.apply('b/api', api({ title: 'Ours' }));
    expect(Object.keys(fleet.outline())).toEqual(['api', 'api-blue']);
    fleet.apply('b/api', api({ title: 'Ours', 'shared-with': 'red' }));
    expect(fleet.outline()).toEqual({ api: 'red: r/api b/api' });
    expect(fleet.component('api').metadata.title).toBe('Ours');

    fleet.apply('r/api', api());
    expect(fleet.outline()).toEqual({
      api: 'red: r/api',
      'api-blue': 'blue: b/api',
    });
  });

  it('gives a partner no say on the owner or the file, though it is older', () => {
    fleet.write('blue', definition('Component', 'api', 'blue'));
    fleet.apply('b/api');
    fleet.apply('r/api', api({ 'shared-with': 'blue' }));
    fleet.apply(
      'b/api',
      api({ ...BLUE_FILE, owner: 'blue', 'shared-with': 'red' }),
    );
    expect(fleet.outline()).toEqual({ api: 'red: b/api r/api' });
    expect(messagesOf(fleet.component('api'))).toEqual([]);
  });

  it("takes a registered entity's word on who shares it", () => {
    const annotations = { 'farm.io/shared-with': 'Blue' };
    fleet.register(
      'api',
      definition('Component', 'api', 'red', { annotations }),
    );
    fleet.apply('b/api', api({ owner: 'red' }));
    expect(fleet.outline()).toEqual({ api: 'red: b/api' });
  });
});
