import { ConfigReader } from '@backstage/config';
import { identityOf, kindNamed } from '@capstan-gitops/core';
import fc from 'fast-check';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readCapstanConfig } from '../config/readCapstanConfig';
import { GraphService } from './GraphService';

const { workloads: settings } = readCapstanConfig(new ConfigReader({}));
const DEPLOYMENT = { group: 'apps', kind: 'Deployment' };
const refTo = name => ({
  cluster: 'lab',
  namespace: 'shop',
  kind: 'Deployment',
  name,
});

const provider = {
  id: 'stepper',
  steeringKind: {
    ...kindNamed('example.com', 'Canary', 'v1'),
    project: raw => ({ ...identityOf(raw), target: raw.target }),
  },
  steers: [DEPLOYMENT],
  workloadOf: ({ target }) => ({ ...DEPLOYMENT, name: target }),
  targetOfPrimary: name => /^(.+)-primary$/.exec(name)?.[1],
};

/** A stand-in for the mirror, which reports each write at once. */
function standInMirror() {
  const kinds = new Map();
  const source = { state: 'live', listed: true };
  return {
    onSourcesChange: () => {},
    watch(spec) {
      const [held, listeners] = [new Map(), []];
      kinds.set(spec.kind, { spec, held, listeners });
      return {
        spec,
        get: (_cluster, _namespace, name) => held.get(name),
        has: (_cluster, _namespace, name) => held.has(name),
        subscribe: listener => listeners.push(listener),
        sourceOf: () => source,
      };
    },
    write(kind, name, raw) {
      const { spec, held, listeners } = kinds.get(kind);
      const [before, after] = [held.get(name), raw && spec.project(raw)];
      if (after) held.set(name, after);
      else held.delete(name);
      if (before || after)
        for (const it of listeners) it({ cluster: 'lab', before, after });
    },
  };
}

const oneOf = fc.constantFrom;
const owner = fc.record({
  apiVersion: oneOf('example.com/v1', 'example.com/v1', 'other.example/v1'),
  kind: fc.constant('Canary'),
  name: fc.constant('cart'),
  uid: oneOf('one', 'two'),
});
const step = fc.record({
  object: fc.oneof(
    fc.record({
      kind: fc.constant('Deployment'),
      name: oneOf('cart', 'cart-primary', 'cart-primary-primary'),
      owner: fc.option(owner),
    }),
    fc.record({
      kind: fc.constant('Canary'),
      name: oneOf('one', 'two'),
      target: oneOf('cart', 'cart', 'cart-primary'),
    }),
  ),
  removes: oneOf(false, false, false, true),
});

const rawOf = ({ name, owner: ref = null, target = undefined }) => ({
  target,
  metadata: {
    name,
    namespace: 'shop',
    uid: name,
    annotations: { 'farm.io/component': 'cart' },
    ownerReferences: ref ? [ref] : [],
  },
});

it('pairs a primary by what is there now, and reports each change of that', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(step, { maxLength: 25, size: 'max' }),
      fc.nat(10),
      async (steps, addedAt) => {
        const mirror = standInMirror();
        const graph = new GraphService(mirror, settings, console);
        graph.steering.watch(provider);
        const regrouped = [];
        graph.onChange(({ objects, declarations }) => {
          if (declarations) regrouped.push(...objects.map(it => it.name));
        });
        const state = new Map();
        let wasPaired = false;
        for (const [at, { object, removes }] of steps.entries()) {
          const { kind, name } = object;
          mirror.write(kind, name, removes ? undefined : rawOf(object));
          state.set(name, removes ? undefined : object);
          // A module adds its provider when workloads may be there already.
          if (at === addedAt) graph.addRolloutProvider(provider);
          await nextTurn();

          const copy = state.get('cart-primary');
          const isCopy =
            at >= addedAt && copy?.owner?.apiVersion === 'example.com/v1';
          const isPaired =
            isCopy &&
            state.get('cart') !== undefined &&
            state.get(copy.owner.uid)?.target === 'cart';
          const [target, primary] = [refTo('cart'), refTo('cart-primary')];
          expect({
            primary: graph.primaryOf(target),
            target: graph.targetOf(primary),
            claims: graph.components.claimBy(primary) !== undefined,
          }).toEqual({
            ...(isPaired && { primary, target }),
            claims: copy !== undefined && !isCopy,
          });
          expect(isCopy && graph.primaryOf(primary)).toBeFalsy();
          const reported = regrouped.splice(0);
          const due = isPaired === wasPaired ? [] : ['cart', 'cart-primary'];
          expect(reported).toEqual(expect.arrayContaining(due));
          wasPaired = isPaired;
        }
      },
    ),
    { seed: 1, numRuns: 100 },
  ));
