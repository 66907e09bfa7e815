import fc from 'fast-check';
import { newCopyingMap } from '../../collections/__testUtils__/newCopyingMap';
import { declared, settingsWith } from '../__testUtils__/modelCatalog';
import { ComponentIndex } from './ComponentIndex';
import { LastKnownIndex } from './LastKnownIndex';

const REFS = ['a', 'b', 'x', 'y'].map(name => `component:default/${name}`);

const change = fc
  .record({
    namespace: fc.constantFrom('one', 'two'),
    name: fc.constantFrom('x', 'y'),
    kind: fc.constantFrom('Deployment', 'Service', 'Namespace'),
    keys: fc.constantFrom(
      undefined,
      {},
      { owner: 'red' },
      { component: 'a' },
      { component: 'b', owner: 'blue' },
    ),
  })
  .map(({ namespace, name, kind, keys }) => {
    const path = kind === 'Namespace' ? namespace : `${namespace}/${name}`;
    const { object, declaration } = declared(path, keys, { kind });
    return { object, declaration: keys && declaration };
  });

const step = fc.record({
  change,
  to: fc.constantFrom('live', 'known', 'both', 'both'),
  isRead: fc.boolean(),
});

it.each([false, true])(
  'answers as an index of its own would, whatever the live one holds (adoption: %s)',
  adoption => {
    const settings = settingsWith({ adoption });
    const steps = fc.array(step, { maxLength: 30, size: 'max' });
    fc.assert(
      fc.property(fc.array(change), steps, (earlier, later) => {
        const live = new ComponentIndex(settings, newCopyingMap);
        for (const it of earlier) live.set(it.object, it.declaration);
        live.takeChangedRefs();
        const known = new LastKnownIndex(settings, live);
        const own = new ComponentIndex(settings);
        // Kept up by the changed refs alone, as the catalog is.
        const seen = new Map(REFS.map(ref => [ref, []]));

        for (const { change: it, to, isRead } of later) {
          if (to !== 'known') live.set(it.object, it.declaration);
          if (to !== 'live') {
            known.set(it.object, structuredClone(it.declaration));
            own.set(it.object, it.declaration);
          }
          if (!isRead) continue;
          for (const ref of known.takeChangedRefs())
            seen.set(ref, known.claimsOn(ref));
          expect([...seen]).toEqual(REFS.map(ref => [ref, own.claimsOn(ref)]));
          expect(known.entityRefs().sort()).toEqual(own.entityRefs().sort());
          expect(known.claimBy(it.object)).toEqual(own.claimBy(it.object));
          expect(known.inheritanceOf(it.object)).toEqual(
            own.inheritanceOf(it.object),
          );
        }
      }),
      { seed: 1, numRuns: 400 },
    );
  },
);

it('keeps nothing of an unannotated workload that is deleted', () => {
  const settings = settingsWith();
  const live = new ComponentIndex(settings, newCopyingMap);
  const known = new LastKnownIndex(settings, live);
  const { object, declaration } = declared('preview-1/cart', {});

  live.set(object, declaration);
  live.set(object, undefined);

  expect([...known.namespaces()]).toEqual([]);
});

describe('after a restart', () => {
  const settings = settingsWith();
  const [cart, till] = ['cart', 'till'].map(component =>
    declared(`shop/${component}`, { component }),
  );
  const restart = () => {
    const live = new ComponentIndex(settings, newCopyingMap);
    const known = new LastKnownIndex(settings, live);
    for (const { object, declaration } of [cart, till])
      known.set(object, structuredClone(declaration));
    known.takeChangedRefs();
    return { live, known };
  };

  it('keeps stored workloads out of the live index', () => {
    const { live, known } = restart();

    expect(known.entityRefs()).toHaveLength(2);
    expect(live.entityRefs()).toEqual([]);
  });

  it('holds nothing twice once the cluster has answered', () => {
    const { live, known } = restart();
    for (const it of [cart, till]) live.set(it.object, it.declaration);

    expect(known.namespaceOf(cart.object)).toBe(live.namespaceOf(cart.object));
  });

  it("leaves a deleted workload's neighbours alone", () => {
    const { live, known } = restart();
    for (const it of [cart, till]) live.set(it.object, it.declaration);
    known.takeChangedRefs();

    live.set(cart.object, undefined);

    expect([...known.takeChangedRefs()]).toEqual(['component:default/cart']);
    expect(known.claimBy(cart.object)).toBeDefined();
    expect(known.claimBy(till.object)).toEqual(live.claimBy(till.object));
  });
});
