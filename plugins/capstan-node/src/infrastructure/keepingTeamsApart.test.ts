import { qualifiedKind } from '@capstan-gitops/core';
import { labWith, placeOf } from './__testUtils__/lab';
import {
  bucket,
  claimOf,
  CLOUD,
  failing,
  GROUP,
  madeBy,
  object,
  ownedBy,
  refTo,
  store,
  storeOf,
  webApp,
} from './__testUtils__/manifests';
import { KindDemand, MAX_KINDS } from './KindDemand';

const BUCKETS = `Bucket.${CLOUD}`;
const vault = bucket('bank/vault', failing('private'));

describe('a forged reference', () => {
  const claim = claimOf('bank/ledger', [vault]);
  const neighbour = storeOf('shop/theirs', [bucket('shop/theirs')]);
  const theirApp = webApp('bank/web', BUCKETS);
  const victims = [
    ...claim,
    ...neighbour,
    theirApp,
    madeBy(theirApp, bucket('bank/assets')),
  ];

  it("reads the same whether or not another team's object exists", async () => {
    const forgers = [
      object(`${GROUP}/v1`, 'Database', 'shop/ledger', {
        spec: { resourceRef: refTo(claim[1]) },
      }),
      store('shop/forger', [...claim, ...neighbour].map(refTo)),
      object(`${GROUP}/v1`, 'XDatabase', 'forger', {
        spec: { claimRef: refTo(claim[0]), resourceRefs: [refTo(vault)] },
      }),
      webApp('shop/web', BUCKETS, undefined, 'bank'),
    ];
    const treesBeside = async others => {
      const { settled, index } = await labWith([...forgers, ...others]);
      const trees = await Promise.all(forgers.map(settled));
      const parents = forgers.map(it => index.parentOf(index.get(placeOf(it))));
      return { trees, parents };
    };
    const beside = await treesBeside(victims);
    expect(beside).toEqual(await treesBeside([]));
    expect(beside.trees.map(it => it.children.length)).toEqual([1, 5, 1, 0]);
  });

  it("puts nothing into another team's tree", async () => {
    const { settled } = await labWith([
      ...victims,
      ownedBy(claim[1], bucket('shop/intruder')),
      madeBy(theirApp, bucket('shop/labelled')),
      object(`${GROUP}/v1`, 'XDatabase', 'intruder', {
        spec: { claimRef: refTo(claim[0]) },
      }),
    ]);
    expect(await settled(claim[0])).toMatchObject({
      children: [{ name: 'bank-ledger', children: [{ name: 'vault' }] }],
    });
    expect(await settled(theirApp)).toMatchObject({
      children: [{ name: 'assets' }],
    });
  });

  it('makes no endless tree of a cycle', async () => {
    const refs = ['a', 'b'].map(it => refTo(store(`shop/${it}`, [])));
    const [a, b] = ['a', 'b'].map(it => store(`shop/${it}`, refs));
    const { index, settled } = await labWith([ownedBy(b, a), ownedBy(a, b)]);
    const { children } = await settled(a);
    expect(children).toMatchObject([
      { name: 'a', absence: 'missing' },
      { name: 'b', children: [{ name: 'b', absence: 'missing' }] },
    ]);
    expect(index.ancestorsOf(index.get(placeOf(a)))).toMatchObject([
      { object: { name: 'b' } },
    ]);
  });
});

it('asks discovery nothing about the groups that a tenant makes up, and bounds what they write', async () => {
  const refs = Array.from({ length: 1_500 }, (_, at) => ({
    apiVersion: `made-up-${at}.example/v1`,
    kind: 'Thing',
    name: 'a',
  }));
  const greedy = store(
    'shop/greedy',
    [{ ...refs[0], name: 'n'.repeat(300) }, ...refs],
    failing('long '.repeat(5_000)),
  );
  const modest = storeOf('bank/files', [vault]);
  const { mirror, put, settled, expectTree } = await labWith([]);
  const request = jest.spyOn(mirror, 'request');
  put(greedy, ...modest);

  await expectTree(modest[0], { children: [{ message: 'private' }] });
  const tree = await settled(greedy);
  expect(tree.isTruncated).toBe(true);
  expect(tree.children).toHaveLength(999);
  expect(tree.message.length).toBeLessThanOrEqual(1_000);
  expect(JSON.stringify(tree)).not.toContain('nnnn');
  const paths = request.mock.calls.map(([, it]) => it.path);
  expect(paths).toContain(`/apis/${CLOUD}/v1`);
  expect(paths.filter(it => it.includes('made-up'))).toEqual([]);
});

describe('the limit of kinds', () => {
  const kindsOf = (team, length) =>
    Array.from({ length }, (_, at) => ({ group: 'x', kind: `${team}${at}` }));

  it('is shared between namespaces, and keeps what is watched', () => {
    const demand = new KindDemand();
    for (const team of ['a', 'b', 'c', 'd'])
      demand.count(team, kindsOf(team, 500), 1);
    const admit = watched =>
      demand.admit(new Set(demand.kinds().map(qualifiedKind)), watched);
    const before = admit(new Set());
    expect(before.size).toBe(MAX_KINDS);

    demand.count('z', kindsOf('z', 4), 1);
    const added = [...admit(before)].filter(it => !before.has(it));
    expect(added).toEqual(['z0.x', 'z1.x', 'z2.x', 'z3.x']);
  });
});
