import fc from 'fast-check';
import { KNATIVE, on, ref, world } from './__testUtils__/world';
import { isRetired } from './ownerChain';

describe('a subject that is not known', () => {
  it.each([
    ['Pod/db-0', 'StatefulSet/db'],
    ['Pod/agent-x7k2p', 'DaemonSet/agent'],
    ['Pod/nightly-29123456-x7k2p', 'CronJob/nightly'],
    ['Job/nightly-29123456', 'CronJob/nightly'],
  ])('%s goes by its name to %s', (subject, owner) => {
    const lab = world();
    lab.report('r', [on(subject)]);
    expect(lab.unattached()).toHaveLength(1);
    lab.object(owner, {});
    expect([lab.rowsOf(owner).length, lab.unattached().length]).toEqual([1, 0]);
  });

  it('is no longer of its Deployment if it is a ReplicaSet that is known to be gone', () => {
    const lab = world();
    lab.object('Deployment/cart', {});
    lab.report('r', [on('ReplicaSet/cart-5fbc65fff')]);
    expect(lab.rowsOf('Deployment/cart')).toEqual([]);
    lab.blind(true);
    expect(lab.rowsOf('Deployment/cart')).toHaveLength(1);
  });

  it('is a gap only while its kind cannot be read', () => {
    const { index, ...lab } = world();
    lab.report('r', [on('Pod/odd')]);
    for (const isBlind of [true, false]) {
      lab.blind(isBlind);
      expect(index.flush().haveGapsChanged).toBe(true);
      expect(index.unreadKindsIn('lab', 'shop')).toEqual(
        isBlind ? ['Pod'] : [],
      );
    }
  });
});

it("does not take an unwatched group's Service for a core one", () => {
  const lab = world();
  lab.object('Service/cart', {});
  const knative = {
    ...ref('Service/cart'),
    apiVersion: 'unwatched.example.com/v1',
  };
  lab.report('r', [on('Service/cart', 'p', { resources: [knative] })]);
  expect([lab.rowsOf('Service/cart').length, lab.unattached().length]).toEqual([
    0, 1,
  ]);
});

it('keeps apart the results of a Knative Service and of the core Service in front of it', () => {
  const { index, ...lab } = world();
  const knative = `Service.${KNATIVE}/cart`;
  lab.object(knative, { uid: 'k' });
  lab.object('Service/cart', { related: [knative] });
  lab.object('Pod/cart-1', { owner: 'Service/cart', ownerUid: 'k' });
  lab.report('r', [on(knative), on('Service/cart'), on('Pod/cart-1')]);

  const objectsOf = path =>
    lab
      .rowsOf(path)[0]
      .objects.map(it => [it.kind, it.group, it.workload?.name]);
  expect(objectsOf(knative)).toEqual([
    ['Service', KNATIVE, undefined],
    ['Service', undefined, 'cart'],
    ['Pod', undefined, 'cart'],
  ]);
  expect(objectsOf('Service/cart')).toEqual([
    ['Service', undefined, undefined],
  ]);
  expect(
    index
      .unattached(
        () => true,
        () => undefined,
      )
      .map(it => it.target),
  ).toContainEqual(ref(knative));
});

it("shows a Service's result on its workloads too, and lists it as unattached once or not at all", () => {
  const { index, ...lab } = world();
  lab.object('Service/front', { related: ['Deployment/a', 'Deployment/b'] });
  lab.report('r', [on('Service/front')]);
  expect(lab.rowsOf('Deployment/b')).toMatchObject([
    { objects: [{ kind: 'Service', workload: { name: 'b' } }] },
  ]);
  const left = isLeft =>
    index.unattached(isLeft, () => undefined).flatMap(it => it.findings);
  expect(left(() => true)).toHaveLength(1);
  expect(left(key => !key.endsWith('/a'))).toHaveLength(0);
});

it("gives a workload the results of its custom resource's Pods", () => {
  const lab = world();
  lab.object('Database/db', { related: ['Deployment/a'] });
  lab.object('Pod/db-1', { owner: 'Database/db' });
  lab.report('r', [on('Pod/db-1')]);
  expect(lab.rowsOf('Deployment/a')).toMatchObject([
    { objects: [{ name: 'db-1' }] },
  ]);
});

it.each([
  ['a running one', 2, 1, true, false],
  ['an earlier one at zero', 0, 1, false, true],
  ['the newest of a workload at zero', 0, 2, false, false],
  ['an aborted canary', 0, 2, true, true],
])('tells whether %s is retired', (_, desired, revision, wants, expected) => {
  const set = { name: 'a', desired, revision };
  const siblings = [set, { name: 'b', desired: 0, revision: 3 - revision }];
  expect(isRetired(set, siblings, wants)).toBe(expected);
});

describe('a rule whose generated name was cut', () => {
  const rulesOf = names => {
    const lab = world();
    const results = names.map(rule =>
      on('Deployment/a', 'p', { rule: rule.slice(0, 63) }),
    );
    lab.report('r', results);
    return lab.rowsOf('Deployment/a').map(({ rule }) => rule);
  };
  const long = `${'x'.repeat(58)}-one`;

  it('joins its whole name', () => {
    const names = ['', 'autogen-', 'autogen-cronjob-'].map(
      prefix => prefix + long,
    );
    expect(rulesOf(names)).toEqual([long]);
  });

  it('stays apart where two rules begin with it', () => {
    const other = long.replace('one', 'two');
    expect(rulesOf([long, other, `autogen-${long}`])).toHaveLength(3);
  });
});

it('calls a rewrite news only for the subjects whose results changed', () => {
  const { index, report } = world();
  const write = (seconds, result) =>
    report('r', [
      on('Deployment/a', 'p', { timestamp: { seconds } }),
      on('Deployment/b', 'p', { timestamp: { seconds }, result }),
    ]);
  write(1, 'fail');
  index.flush();
  write(2, 'pass');
  expect(index.flush()).toMatchObject({
    changed: ['lab/shop/Deployment/a', 'lab/shop/Deployment/b'],
    news: ['lab/shop/Deployment/b'],
  });
});

it('ends the same whatever came before, and in whatever order', () => {
  const PATHS = [
    'Deployment/a',
    'Deployment/b',
    'ReplicaSet/a-5fbc65fff',
    'Pod/a-5fbc65fff-x7k2p',
    'Pod/odd',
  ];
  const path = fc.constantFrom(...PATHS);
  const fields = fc.record(
    {
      owner: path,
      uid: fc.constantFrom('u', 'v'),
      isRetired: fc.boolean(),
      labels: fc.constantFrom({ app: 'a' }, { app: 'b' }),
    },
    { requiredKeys: [] },
  );
  const result = fc.record(
    {
      policy: fc.constantFrom('p', 'q'),
      result: fc.constantFrom('fail', 'pass'),
      severity: fc.constantFrom('low', 'high'),
      category: fc.constantFrom('c', 'c d', 'e'),
      message: fc.constantFrom('m', 'n'),
      resources: fc.array(path.map(ref), { maxLength: 2 }),
      resourceSelector: fc.constant({ matchLabels: { app: 'a' } }),
    },
    { requiredKeys: ['policy', 'result'] },
  );
  const maybe = value => fc.option(value, { nil: undefined });
  const step = fc.oneof(
    fc.tuple(fc.constant('object'), path, maybe(fields)),
    fc.tuple(
      fc.constant('report'),
      fc.constantFrom('r', 's', 't'),
      maybe(fc.array(result, { maxLength: 4 })),
    ),
    fc.tuple(fc.constant('blind'), fc.boolean()),
  );
  const view = lab => [
    PATHS.map(lab.rowsOf),
    lab.unattached(),
    lab.index.unreadKindsIn('lab', 'shop'),
  ];
  const steps = fc.array(fc.tuple(step, fc.boolean()), { size: 'medium' });

  fc.assert(
    fc.property(steps, history => {
      const [lived, fresh] = [world(), world()];
      const last = new Map();
      for (const [[method, ...args], flushes] of history) {
        lived[method](...args);
        if (flushes) lived.index.flush();
        last.set(method === 'blind' ? method : args[0], [method, args]);
      }
      for (const [method, args] of [...last.values()].reverse())
        fresh[method](...args);
      expect(view(lived)).toEqual(view(fresh));
    }),
    { seed: 4, numRuns: 200 },
  );
});
