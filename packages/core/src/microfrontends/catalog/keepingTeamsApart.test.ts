import { declared } from '../../workloads/__testUtils__/modelCatalog';
import { plan } from '../__testUtils__/plan';
import {
  frontendClass,
  microFrontend,
  webComponent,
} from '../__testUtils__/resources';

const CART = 'component:default/cart';
const APP = 'resource:default/app';
const owned = (name: string, owner: string) =>
  declared(name, { owner }, { kind: 'Namespace' });
const NAMESPACES = [owned('a', 'retail'), owned('z', 'payments')];
const older = (keys = {}) => ({ born: 0, keys: { title: 'Ours', ...keys } });
const young = { born: 5 };
const cart = declared('a/web', { component: 'cart' }, young);

const INTRUDERS = [
  ['name', microFrontend('z/cart', {}, older())],
  ['name and owner', microFrontend('z/cart', {}, older({ owner: 'retail' }))],
  ['annotation', microFrontend('z/m', {}, older({ component: 'cart' }))],
  [
    'sharing on its own',
    microFrontend(
      'z/m',
      {},
      older({ component: 'cart', 'shared-with': 'retail' }),
    ),
  ],
  [
    'Service',
    microFrontend('z/m', { service: { name: 'web', namespace: 'a' } }, older()),
  ],
  ['WebComponent', webComponent('z/w', {}, older({ component: 'cart' }))],
  [
    'parent',
    webComponent(
      'z/w',
      { microFrontend: { name: 'cart', namespace: 'a' } },
      older(),
    ),
  ],
  ['class', frontendClass('z/app', {}, older({ owner: 'retail' }))],
];

describe.each([
  ['a MicroFrontend', [], {}],
  ['a workload', [cart], {}],
  ['Git', [], { registered: { [CART]: 'retail', [APP]: 'retail' } }],
])('an entity that %s defines', (_by, workloads, options) => {
  const own = [
    microFrontend('a/cart', {}, young),
    frontendClass('a/app', {}, young),
  ];
  const fleet = [...NAMESPACES, ...workloads];
  const viewOf = ({ entities }) =>
    [CART, APP].map(ref => [entities.entity(ref), entities.factsOf(ref)]);

  it.each(INTRUDERS)(
    "is not changed by an older object's %s",
    (_how, object) => {
      const before = plan(own, fleet, options);
      const previous = before.entities.assignments;
      const after = plan([...own, object], fleet, { ...options, previous });
      expect(viewOf(after)).toEqual(viewOf(before));
    },
  );
});

it('says why on an entity of its own team', () => {
  const { entities, refOf } = plan(
    [microFrontend('z/m', {}, older({ component: 'cart' }))],
    [...NAMESPACES, cart],
  );
  expect(entities.factsOf(refOf('z/m')).members[0].problems).toMatchObject([
    { type: 'name-taken', message: expect.stringContaining(CART) },
  ]);
});

it("follows its team's workloads to the name that they were given", () => {
  const { refOf } = plan(
    [
      microFrontend('z/cart'),
      microFrontend('z/m', {}, older({ component: 'cart' })),
    ],
    [
      ...NAMESPACES,
      cart,
      declared('z/api', { component: 'cart' }, { born: 9 }),
    ],
  );
  expect([refOf('z/cart'), refOf('z/m')]).toEqual([
    `${CART}-payments`,
    `${CART}-payments`,
  ]);
});

it('takes a Group for the owner of a Namespace of its name', () => {
  const objects = [microFrontend('z/m', {}, older({ component: 'cart' }))];
  const fleet = [NAMESPACES[0], cart];
  expect(plan(objects, fleet).refOf('z/m')).toBe(CART);
  expect(plan(objects, fleet, { groups: ['z'] }).refOf('z/m')).not.toBe(CART);
});

it('joins while both teams agree, and no longer', () => {
  const guest = microFrontend(
    'z/m',
    {},
    { born: 9, keys: { component: 'cart', owner: 'retail' } },
  );
  const host = keys => microFrontend('a/cart', {}, { keys });
  const shared = plan([host({ 'shared-with': 'payments' }), guest], NAMESPACES);
  expect(shared.refOf('z/m')).toBe(CART);
  const previous = shared.entities.assignments;
  expect(plan([host({}), guest], NAMESPACES, { previous }).refOf('z/m')).toBe(
    'component:default/m',
  );
});

it("joins beside a partner's workload, without coming to hold the name", () => {
  const { refOf, entities } = plan(
    [microFrontend('z/m', {}, { keys: { component: 'cart' } })],
    [
      ...NAMESPACES,
      declared('a/web', { component: 'cart', 'shared-with': 'payments' }),
      declared('z/web', { component: 'cart', 'shared-with': 'retail' }, young),
    ],
  );
  expect(refOf('z/m')).toBe(CART);
  expect(entities.assignments.has(CART)).toBe(false);
});

it('stays one entity through a handover, one Namespace at a time', () => {
  const objects = [microFrontend('a/cart'), microFrontend('z/cart', {}, young)];
  let previous;
  for (const owners of [
    ['retail', 'retail'],
    ['retail', 'payments'],
    ['payments', 'payments'],
  ]) {
    const fleet = [owned('a', owners[0]), owned('z', owners[1])];
    const { entities } = plan(objects, fleet, { previous });
    expect([...entities.refs()]).toEqual([CART]);
    expect(entities.entity(CART).spec.owner).toBe(`group:default/${owners[0]}`);
    previous = entities.assignments;
  }
});

it('keeps the name that it was given when the plain one comes free', () => {
  const objects = [microFrontend('z/cart')];
  const previous = plan(objects, [...NAMESPACES, cart]).entities.assignments;
  expect(plan(objects, NAMESPACES, { previous }).refOf('z/cart')).toBe(
    `${CART}-z`,
  );
});

it("keeps a team's class and a cluster-scoped one apart, whichever came first", () => {
  const [admins, teams] = [
    frontendClass('app', {}, young),
    frontendClass('z/app'),
  ];
  const refsAfter = first => {
    const previous = plan([first], NAMESPACES).entities.assignments;
    const { refOf } = plan([admins, teams], NAMESPACES, { previous });
    return ['app', 'z/app'].map(id => refOf(id, 'MicroFrontendClass'));
  };
  expect(refsAfter(admins)).toEqual([APP, `${APP}-z`]);
  expect(refsAfter(teams)).toEqual([`${APP}-cluster`, APP]);
});
