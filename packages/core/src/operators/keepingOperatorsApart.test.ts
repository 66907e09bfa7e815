import { declared } from '../workloads/__testUtils__/modelCatalog';
import { namesBeside } from '../workloads/__testUtils__/names';
import { operatorNamespacesOf } from './entities/names';
import { OperatorEntities } from './entities/OperatorEntities';
import { admitUse } from './links/admitUse';

const team = (name: string) => `group:default/${name}`;
const owned = (name: string, owner: string) =>
  declared(name, { owner }, { kind: 'Namespace' });
const NAMESPACES = [
  owned('shop', 'retail'),
  owned('pay', 'payments'),
  owned('mq', 'data'),
];

describe('an operator', () => {
  const PLAIN = 'component:default/queues';
  const MOVED = 'component:default/queues-platform';
  const crd = {
    cluster: 'prod',
    name: 'queues.example.com',
    group: 'example.com',
    operator: { id: 'queues' },
    evidence: 'olm',
  };
  const settings = {
    excludedGroups: [],
    maxApis: 10,
    catalogNamespace: 'default',
    defaultOwner: team('platform'),
    owners: [],
  };
  function plan(workloads, options = {}, homes = () => ['mq']) {
    const { names } = namesBeside([...NAMESPACES, ...workloads], options);
    const entities = new OperatorEntities(
      { crds: [crd], definitions: [], hadApi: () => false },
      { operators: settings },
      () => 0,
      {
        names,
        operatorNamespacesOf: homes,
      },
    );
    return { ref: entities.choice.operators.get('queues'), ...entities };
  }
  const named = (path: string, keys = {}) => [
    declared(path, { component: 'queues', ...keys }),
  ];

  it.each([
    ['nothing', [], {}, PLAIN],
    ['its manager', named('mq/manager'), {}, PLAIN],
    ["its owner's workload", named('ops/w', { owner: 'platform' }), {}, PLAIN],
    ["its owner's file", [], { registered: { [PLAIN]: 'platform' } }, PLAIN],
    ["its runner's file", [], { registered: { [PLAIN]: 'data' } }, PLAIN],
    ["a team's workload", named('shop/w'), {}, MOVED],
    [
      'one that names its owner',
      named('shop/w', { owner: 'platform' }),
      {},
      MOVED,
    ],
    ["a team's file", [], { registered: { [PLAIN]: 'retail' } }, MOVED],
  ])('finds its name with %s', (_title, workloads, options, expected) => {
    const { ref, choice } = plan(workloads, options);
    expect(ref).toBe(expected);
    expect(choice.notices).toHaveLength(expected === MOVED ? 1 : 0);
  });

  it('keeps the name that it was given, until its own team has the plain one', () => {
    const { assignments: previous } = plan(named('shop/w'));
    expect(plan([], { previous }).ref).toBe(MOVED);
    expect(plan(named('mq/manager'), { previous }).ref).toBe(PLAIN);
  });

  it('remembers where it runs while its cluster cannot be read', () => {
    const unread = () => undefined;
    const { assignments: previous } = plan(named('mq/manager'));
    expect(plan(named('mq/manager'), { previous }, unread).ref).toBe(PLAIN);
    expect(plan(named('mq/manager'), {}, unread).ref).toBe(MOVED);
  });

  it.each([
    ['status-writer', undefined, ['shop']],
    ['helm', 'mq/queues', ['mq']],
    ['labels', undefined, ['queues', 'queues-system']],
  ])('is at home by %s evidence', (type, release, expected) => {
    const managers = [{ namespace: 'shop' }];
    const found = { operator: crd.operator, evidence: { type }, managers };
    expect(operatorNamespacesOf(found, release)).toEqual(expected);
  });
});

describe('an instance that names a component', () => {
  const API = 'component:default/api';
  const MOVED = 'component:default/api-payments';
  const { names } = namesBeside(
    [
      ...NAMESPACES,
      declared('shop/api', { component: 'api', 'shared-with': 'data' }),
      declared('pay/api', { component: 'api' }, { born: 1 }),
      declared(
        'mall/api',
        { component: 'api', owner: 'payments' },
        { born: 1 },
      ),
    ],
    { groups: ['stores'] },
  );
  const homesOfInstance = use =>
    [API, MOVED].filter(entityRef =>
      admitUse(
        {
          cluster: 'prod',
          ...use,
          requested: entityRef === API ? undefined : API,
        },
        { entityRef, holder: names.owningTeamOf(entityRef) },
        names,
        [],
      ),
    );

  it.each([
    [{ namespace: 'shop' }, [API]],
    [{ namespace: 'pay' }, [MOVED]],
    [{ namespace: 'mall' }, [MOVED]],
    [{ namespace: 'stores' }, []],
    [{ namespace: 'pay', team: team('retail') }, []],
    [{ namespace: 'mq' }, []],
    [{ namespace: 'mq', team: team('retail') }, [API]],
    [{ namespace: 'free' }, [API]],
    [{ namespace: 'free', team: team('payments') }, [MOVED]],
    [{ namespace: '' }, [API]],
    [{ namespace: '', team: team('payments') }, [MOVED]],
    [{ namespace: 'stores', via: { namespace: 'shop' } }, []],
  ])('as %j goes to %j', (use, expected) => {
    expect(homesOfInstance(use)).toEqual(expected);
  });
});
