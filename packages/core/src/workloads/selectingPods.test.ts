import {
  declared,
  modelCatalog,
  settingsWith,
} from './__testUtils__/modelCatalog';
import { SelectorCheck } from './entities/SelectorCheck';

const ID = 'backstage.io/kubernetes-id';
const SELECTOR = 'backstage.io/kubernetes-label-selector';

const labelled = (labels, pods = labels) => ({
  labels,
  podLabels: pods,
  selector: pods,
});
const cart = (fields, path = 'shop/cart', keys = {}) =>
  declared(path, { component: 'cart', ...keys }, fields);

function check(...objects) {
  const catalog = modelCatalog();
  const selectors = new SelectorCheck(catalog.index, settingsWith());
  for (const { object, declaration } of objects)
    catalog.index.set(object, declaration);
  const entity = catalog.sync()['component:default/cart'];
  const problems = () =>
    selectors
      .problemsOf(entity)
      .map(({ object, message }) => `${object.name}: ${message}`);
  return {
    annotations: entity.metadata.annotations,
    problems,
    selectors,
    index: catalog.index,
  };
}

it("takes the pods' whole selector, where the workload's own labels would find a neighbour's", () => {
  const tier = { tier: 'backend' };
  const { annotations, problems, selectors } = check(
    cart(labelled(tier, { ...tier, app: 'cart' })),
    declared('shop/ledger', {}, labelled(tier, { ...tier, app: 'ledger' })),
  );
  expect(annotations[SELECTOR]).toBe('app=cart,tier=backend');
  expect(problems()).toEqual([]);
  expect(selectors.refsWithSelectorProblems()).toEqual([]);
});

it('takes the id label only if the pods have it too', () => {
  const pods = { app: 'cart' };
  const onItself = check(cart(labelled({ [ID]: 'basket' }, pods)));
  expect(onItself.annotations[ID]).toBeUndefined();
  expect(onItself.annotations[SELECTOR]).toBe('app=cart');
  const onBoth = check(
    cart(labelled({ [ID]: 'basket' }, { ...pods, [ID]: 'basket' })),
  );
  expect(onBoth.annotations[ID]).toBe('basket');
  expect([...onItself.problems(), ...onBoth.problems()]).toEqual([]);
});

it("says so, without naming it, for as long as no label tells a neighbour's pods apart", () => {
  const same = labelled({ tier: 'backend' });
  const ledger = declared('shop/ledger', {}, same);
  const { problems, selectors, index } = check(
    cart(same),
    ledger,
    declared('bank/vault', {}, same),
  );
  expect(problems()).toEqual([
    "cart: The Kubernetes tab's selector, tier=backend, also finds another workload's pods.",
  ]);
  expect(selectors.refsWithSelectorProblems()).toEqual([
    'component:default/cart',
  ]);
  index.set(ledger.object, undefined);
  expect(problems()).toEqual([]);
});

it('looks in every namespace once the placements are in several', () => {
  const same = labelled({ app: 'api' });
  const { problems } = check(
    cart(same, 'a/cart'),
    cart(same, 'b/cart'),
    declared('bank/api', {}, same),
  );
  expect(problems()).toEqual([expect.stringContaining('also finds')]);
});

it('names each workload whose pods it misses', () => {
  const { problems } = check(
    cart(labelled({ app: 'cart' })),
    cart({ kind: 'CronJob', ...labelled({}) }, 'shop/sweep'),
  );
  expect(problems()).toEqual([
    "sweep: The Kubernetes tab's selector, app=cart, misses this workload's pods.",
  ]);
});

it('counts a borrowed Deployment and a Service in front as its own', () => {
  const pods = { app: 'cart' };
  const workloadRef = { kind: 'Deployment', name: 'pods' };
  const { problems } = check(
    cart({ kind: 'Rollout', ...labelled(pods, {}), workloadRef }),
    declared('shop/pods', {}, labelled(pods)),
    declared('shop/cart', {}, { kind: 'Service' }),
  );
  expect(problems()).toEqual([]);
});

it('leaves a selector that was set by hand alone', () => {
  const same = labelled({ tier: 'backend' });
  const { problems } = check(
    cart(same, 'shop/cart', { [SELECTOR]: 'tier=backend' }),
    declared('shop/ledger', {}, same),
  );
  expect(problems()).toEqual([]);
});
