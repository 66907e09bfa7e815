import fc from 'fast-check';
import { declared } from '../../workloads/__testUtils__/modelCatalog';
import { clusters, RUNS } from '../__testUtils__/arbitraries';
import { plan } from '../__testUtils__/plan';
import {
  frontendClass,
  microFrontend,
  webComponent,
} from '../__testUtils__/resources';
import { recordedRegistrations, withMicrofrontendFacts } from './facts';

const shop = declared('a/web', { component: 'shop', owner: 'retail' });
const cart = (keys = {}) => microFrontend('a/cart', {}, { keys });

describe('a MicroFrontend and its WebComponents', () => {
  const front = declared('a/web', { component: 'front' }, { kind: 'Service' });

  it.each([
    ['the workload that its Service selects', {}, [shop], 'shop'],
    ["the Service's own component first", {}, [shop, front], 'front'],
    ['what its annotation names', { Component: ' Till ' }, [shop], 'till'],
    ['a component of its own', {}, [], 'cart'],
  ])('go to %s', (_title, keys, workloads, name) => {
    const { refOf } = plan(
      [cart(keys), webComponent('a/w', { microFrontend: 'cart' })],
      workloads,
    );
    expect(refOf('a/cart')).toBe(`component:default/${name}`);
    expect(refOf('a/w', 'WebComponent')).toBe(`component:default/${name}`);
  });

  it("go to a neighbour's entity while the MicroFrontend is missing", () => {
    const { refOf } = plan([
      cart(),
      microFrontend('a/hidden', {}, { keys: { ignore: 'true' } }),
      webComponent('a/typo', { microFrontend: 'crat' }),
      webComponent('b/typo', { microFrontend: 'cart' }),
      webComponent('a/ignored', { microFrontend: 'hidden' }),
    ]);
    expect(
      ['a/typo', 'b/typo', 'a/ignored'].map(id => refOf(id, 'WebComponent')),
    ).toEqual(['component:default/cart', undefined, undefined]);
  });

  it('can be ignored', () => {
    const { entities } = plan([
      cart({ ignore: 'true' }),
      webComponent('a/w', { microFrontend: 'cart' }),
    ]);
    expect([...entities.refs()]).toEqual([]);
  });
});

it("makes a component from the annotations and the Namespace's", () => {
  const { entities } = plan(
    [cart({ title: 'Cart' })],
    [declared('a', { owner: 'stores' }, { kind: 'Namespace' })],
  );
  expect(entities.entity('component:default/cart')).toMatchObject({
    metadata: { name: 'cart', title: 'Cart' },
    spec: { type: 'website', owner: 'group:default/stores' },
  });
});

it("keeps different teams' namesakes apart", () => {
  const { refOf } = plan(
    [
      microFrontend('b/cart'),
      microFrontend('c/cart', {}, { born: 1 }),
      microFrontend('c/shop'),
      frontendClass('b/app'),
      frontendClass('c/app', {}, { born: 1 }),
    ],
    [shop],
  );
  expect(['b/cart', 'c/cart', 'c/shop'].map(id => refOf(id))).toEqual([
    'component:default/cart',
    'component:default/cart-c',
    'component:default/shop-c',
  ]);
  expect(refOf('c/app', 'MicroFrontendClass')).toBe('resource:default/app-c');
});

describe('a protected owner', () => {
  const claims = [{ owner: 'group:default/retail', namespaces: ['a'] }];
  const intruder = (component: string) =>
    microFrontend('z/m', {}, { keys: { component } });

  it('keeps other namespaces off its components, and they learn why', () => {
    const { refOf, entities, settings } = plan([intruder('shop')], [shop], {
      claims,
    });
    const ref = refOf('z/m');
    expect(ref).toBe('component:default/m');
    const { entity } = withMicrofrontendFacts(
      entities.entity(ref),
      entities.factsOf(ref),
      settings,
    );
    expect(entity.status.items[0].message).toContain(
      'may not join component:default/shop',
    );
  });

  it('does so for a component from Git, which cannot name registrations itself', () => {
    const { entities, settings } = plan([intruder('git')], [], { claims });
    const forged = '[{"cluster":"prod","kind":"MicroFrontend","name":"x"}]';
    const defined = {
      kind: 'Component',
      metadata: {
        name: 'git',
        annotations: { 'capstan/microfrontends': forged },
      },
      spec: { owner: 'retail' },
    };
    const facts = entities.factsOf('component:default/git');
    const { entity } = withMicrofrontendFacts(defined, facts, settings);
    expect(facts.members).toHaveLength(1);
    expect(recordedRegistrations(entity)).toEqual([]);
    expect(entity.status).toBeUndefined();
  });

  describe.each([
    ['an older', 0],
    ['a newer', 2],
  ])('keeps %s intruder off the entity that it makes', (_age, born) => {
    const own = { born: 1, keys: { owner: 'retail' } };
    const forging = keys => ({ born, keys: { description: 'Ours', ...keys } });
    const CART = 'component:default/cart';
    const APP = 'resource:default/app';

    it.each([
      ['by name', CART, microFrontend('z/cart', {}, forging({}))],
      [
        'as its owner',
        CART,
        microFrontend('z/cart', {}, forging({ owner: 'retail' })),
      ],
      [
        'by annotation',
        CART,
        microFrontend('z/m', {}, forging({ component: 'cart' })),
      ],
      [
        'by WebComponent',
        CART,
        webComponent('z/w', {}, forging({ component: 'cart' })),
      ],
      [
        'by a class',
        APP,
        frontendClass('z/app', {}, forging({ owner: 'retail' })),
      ],
    ])('%s', (_how, ref, object) => {
      const { entities } = plan(
        [
          microFrontend('a/cart', {}, own),
          frontendClass('a/app', {}, own),
          object,
        ],
        [],
        { claims },
      );
      const { metadata, spec } = entities.entity(ref);
      expect(spec.owner).toBe('group:default/retail');
      expect(metadata.description).not.toBe('Ours');
      expect(entities.factsOf(ref).members).toMatchObject([
        { object: { namespace: 'a' } },
      ]);
    });
  });
});

it('relates exactly what the evaluation binds, whatever the phase', () => {
  fc.assert(
    fc.property(clusters, objects => {
      const { entities, refOf, registry } = plan(objects);
      for (const it of registry.microFrontends.values()) {
        const wanted = new Set([
          ...(it.classId ? [refOf(it.classId, 'MicroFrontendClass')] : []),
          ...it.dependencies.flatMap(({ id }) => (id ? refOf(id) : [])),
        ]);
        const { members } = entities.factsOf(refOf(it.id));
        expect(members[0].dependsOn).toEqual([...wanted].sort());
      }
    }),
    RUNS,
  );
});
