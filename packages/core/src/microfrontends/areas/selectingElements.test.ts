import fc from 'fast-check';
import { clusters, RUNS } from '../__testUtils__/arbitraries';
import {
  frontendClass,
  microFrontend,
  only,
  registryOf,
  webComponent,
} from '../__testUtils__/resources';
import { matchDisplayRules } from './displayRules';
import { selectArea } from './selectArea';

const request = { area: 'menu', path: './shop', roles: ['buyer'] };

function select(objects, more = {}) {
  const registry = registryOf(objects);
  const [first] = registry.classes.values();
  return selectArea(registry, first, { ...request, ...more });
}

it('orders by priority, element and name, and takes the first', () => {
  const objects = [
    frontendClass('app'),
    webComponent('a/one', { element: 'X-b' }),
    webComponent('a/two', { element: 'x-a' }),
    webComponent('a/three', { element: 'x-a' }),
    webComponent('a/top', { element: 'x-z', priority: 1 }),
  ];
  const names = take =>
    select(objects, { take }).elements.map(it => it.component.object.name);
  expect(names(0)).toEqual(['top', 'three', 'two', 'one']);
  expect(names(-1)).toHaveLength(4);
  expect(names(2)).toEqual(['top', 'three']);
});

it('gives every other element its cause', () => {
  const of = (id, ref) => webComponent(id, { microFrontend: ref });
  const { excluded } = select(
    [
      frontendClass('app', only('a')),
      frontendClass('other'),
      microFrontend('a/foreign', { frontendClass: 'other' }),
      microFrontend('a/pending', { service: {} }),
      microFrontend('a/needy', { dependsOn: ['nothing'] }),
      microFrontend('b/refused'),
      webComponent('a/shown', { priority: 1 }),
      webComponent('a/late'),
      webComponent('a/never', { displayRules: [] }),
      webComponent('a/bad', { displayRules: [{ allOf: [{ path: '(' }] }] }),
      webComponent('b/native'),
      of('a/foreign', 'foreign'),
      of('a/pending', 'pending'),
      of('a/needy', 'needy'),
      of('a/orphan', 'gone'),
      of('b/refused', 'refused'),
    ],
    { take: 1 },
  );
  expect(
    Object.fromEntries(excluded.map(it => [it.component.id, it.cause])),
  ).toEqual({
    'a/late': 'take',
    'a/never': 'display-rules',
    'a/bad': 'invalid',
    'b/native': 'namespace-policy',
    'a/foreign': 'other-class',
    'a/pending': 'microfrontend-not-ready',
    'a/needy': 'dependency',
    'a/orphan': 'microfrontend-not-found',
    'b/refused': 'namespace-policy',
  });
});

it('names the matcher that stopped each rule', () => {
  const rules = [
    { allOf: [{ 'context-name': 'menu' }, { allOf: [{ path: '^/shop' }] }] },
    { anyOf: [{ role: 'admin' }, { 'context-name': 'footer' }] },
    { noneOf: [{ role: 'admin' }, { path: '(?i)SHOP' }] },
  ];
  const { misses } = matchDisplayRules(rules, request, 'v0.11');
  expect(misses.map(it => `${it.at}: ${it.message}`)).toEqual([
    'displayRules[0].allOf[1].allOf[0]: the path "./shop" does not match ^/shop',
    'displayRules[1].anyOf: no alternative holds (the user lacks the role "admin"; the area is "menu", not "footer")',
    'displayRules[2].noneOf[1]: the path "./shop" matches (?i)SHOP, which noneOf rules out',
  ]);
});

it.each([
  ['a/app', undefined, 1],
  ['app', undefined, 0],
  ['app', 'm', 1],
  ['a/app', { name: 'm' }, 0],
])(
  "joins a matcher's keys by the shape of the reference, else of the class: %s, %j",
  (classId, ref, shown) => {
    const displayRules = [{ anyOf: [{ 'context-name': 'menu', role: 'x' }] }];
    const { elements } = select([
      frontendClass(classId),
      microFrontend('a/m'),
      webComponent('a/w', { displayRules, microFrontend: ref }),
    ]);
    expect(elements).toHaveLength(shown);
  },
);

it('agrees with plain logic on any rules', () => {
  const { matcher } = fc.letrec(tie => ({
    list: fc.oneof(
      { maxDepth: 3 },
      fc.constant([]),
      fc.array(tie('matcher'), { maxLength: 2 }),
    ),
    matcher: fc.record(
      {
        'context-name': fc.constantFrom('menu', 'Menu'),
        role: fc.constantFrom('buyer', 'admin'),
        path: fc.constantFrom('shop', '^shop'),
        allOf: tie('list'),
        anyOf: tie('list'),
        noneOf: tie('list'),
      },
      { requiredKeys: [] },
    ),
  }));
  const holds = ({ allOf = [], anyOf = [], noneOf = [], ...keys }) =>
    Object.values(keys).every(it => ['menu', 'buyer', 'shop'].includes(it)) &&
    allOf.every(holds) &&
    (anyOf.length === 0 || anyOf.some(holds)) &&
    !noneOf.some(holds);
  fc.assert(
    fc.property(matcher, root => {
      const verdict = matchDisplayRules([{ allOf: [root] }], request, 'v0.11');
      expect(verdict.matches).toBe(holds(root));
    }),
    RUNS,
  );
});

it('accounts for every element, and lists dependencies first under distinct keys', () => {
  fc.assert(
    fc.property(clusters, fc.nat(3), (objects, take) => {
      const { elements, excluded, microFrontends } = select(objects, { take });
      expect(elements.length + excluded.length).toBe(
        objects.filter(({ kind }) => kind === 'WebComponent').length,
      );
      const loaded = [];
      for (const { id, dependencies, isServed } of microFrontends) {
        expect(isServed).toBe(true);
        expect(dependencies.filter(it => !loaded.includes(it.id))).toEqual([]);
        loaded.push(id);
      }
      const used = elements.flatMap(it => it.microFrontend?.id ?? []);
      expect(loaded).toEqual(expect.arrayContaining(used));
      expect(new Set(microFrontends.map(it => it.key)).size).toBe(
        loaded.length,
      );
    }),
    RUNS,
  );
});
