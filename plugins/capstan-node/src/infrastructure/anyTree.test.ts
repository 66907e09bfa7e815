import fc from 'fast-check';
import { crossplaneProvider } from '../providers/crossplane/provider';
import { kroProvider } from '../providers/kro/provider';
import { buildTree, MAX_DEPTH, MAX_NODES } from './buildTree';
import { MAX_CAUSES, withCauses } from './causes';
import { partVerdict } from './partVerdict';

const check = property => fc.assert(property, { seed: 1, numRuns: 300 });
const THING = { group: 'example.com', kind: 'Thing' };
const HIDDEN = { group: 'example.com', kind: 'Hidden' };
const flat = node => [node, ...node.children.flatMap(flat)];

/** Object `at` lists the objects `lists`, and names `maker` as its own. */
interface Thing {
  health: string;
  lists: number[];
  maker: number;
  hasHidden?: boolean;
}

function treeOf(things: (Thing | undefined)[]) {
  const get = (_, name): any => {
    const thing = things[Number(name)];
    if (!thing) return undefined;
    const parts = thing.lists.map(it => ({
      ...THING,
      namespace: 'a',
      name: `${it}`,
    }));
    if (thing.hasHidden) parts.push({ ...HIDDEN, namespace: 'a', name });
    const verdict = { health: thing.health, message: `own ${name}` };
    return {
      namespace: 'a',
      name,
      uid: name,
      role: 'composite',
      verdict,
      makers: [{ uid: `${thing.maker}` }],
      instance: { parts },
    };
  };
  const objects: any = {
    namespaced: true,
    get,
    sourceOf: () => ({ state: 'live' }),
  };
  const object = { cluster: 'lab', ...THING, namespace: 'a', name: '0' };
  return buildTree(
    { object, found: get('a', '0') },
    {
      kind: ({ kind }) =>
        kind === 'Hidden' ? { unread: 'Forbidden' } : objects,
      redactorOf: () => message => message,
    },
  );
}

const index = fc.nat(7);
const things = fc.array(
  fc.record({
    health: fc.constantFrom(
      'healthy',
      'progressing',
      'degraded',
      'paused',
      'unknown',
    ),
    lists: fc.uniqueArray(index, { maxLength: 7 }),
    maker: fc.oneof(index, fc.nat(1)),
    hasHidden: fc.boolean(),
  }),
  { minLength: 1, maxLength: 8, size: 'max' },
);

describe('any tree', () => {
  it('has once each object that it and its parent agree on, and depends on no other', () =>
    check(
      fc.property(things, all => {
        const members = new Set([0]);
        for (const at of members)
          for (const it of all[at].lists)
            if (all[it]?.maker === at) members.add(it);
        const tree = treeOf(all);
        const found = flat(tree).filter(it => !it.absence);
        expect(found.map(it => Number(it.name)).sort()).toEqual(
          [...members].sort(),
        );
        expect(
          treeOf(all.map((it, at) => (members.has(at) ? it : undefined))),
        ).toEqual(tree);
      }),
    ));

  it('has every failure among its causes, before all else', () =>
    check(
      fc.property(things, all => {
        const own = treeOf(all);
        const { causes, health } = withCauses(own);
        const failing = flat(own).filter(it => it.health === 'degraded');
        const leading = causes.slice(0, failing.length);
        expect(leading.map(it => it.health)).toEqual(
          failing.slice(0, MAX_CAUSES).map(() => 'degraded'),
        );
        const errors = failing.filter(it => !it.absence).map(it => it.message);
        expect(leading.map(it => it.message)).toEqual(
          expect.arrayContaining(errors),
        );
        const isRaised = failing.length > 0 && own.health !== 'paused';
        expect(health).toBe(isRaised ? 'degraded' : own.health);
        expect(causes.length === 0).toBe(health === 'healthy');
      }),
    ));

  it('never leads with what is unread, nor judges it', () =>
    check(
      fc.property(things, all => {
        const tree = withCauses(treeOf(all));
        expect(tree.causes[0]?.object.kind).not.toBe('Hidden');
        for (const node of flat(tree).filter(it => it.kind === 'Hidden'))
          expect(node).toMatchObject({ absence: 'unread', health: 'unknown' });
      }),
    ));
});

describe('a tree past its limits', () => {
  it('ends at a depth', () => {
    const chain = Array.from({ length: 50 }, (_, at) => ({
      health: 'healthy',
      lists: [at + 1],
      maker: at - 1,
    }));
    const nodes = flat(treeOf(chain));
    expect(nodes).toHaveLength(MAX_DEPTH + 1);
    expect(nodes.at(-1).isTruncated).toBe(true);
  });

  it('keeps the part that fails', () => {
    const lists = Array.from({ length: MAX_NODES + 50 }, (_, at) => at + 1);
    const parts = lists.map(at => ({
      health: at === lists.length ? 'degraded' : 'healthy',
      lists: [],
      maker: 0,
    }));
    const tree = withCauses(
      treeOf([{ health: 'healthy', lists, maker: -1 }, ...parts]),
    );
    expect(flat(tree)).toHaveLength(MAX_NODES);
    expect(tree).toMatchObject({ health: 'degraded', isTruncated: true });
  });
});

it('reads any content of the fields that providers know', () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const some = (fields, more = {}) =>
    fc.oneof(
      any,
      fc.record(
        {
          ...Object.fromEntries(fields.split(' ').map(it => [it, any])),
          ...more,
        },
        { requiredKeys: [] },
      ),
    );
  const refs = fc.array(some('apiVersion kind name namespace'));
  const conditions = fc.array(
    some('status reason message observedGeneration', {
      type: fc.constantFrom('Ready', 'Synced'),
    }),
  );
  const raws = fc.record({
    metadata: some('annotations deletionTimestamp finalizers generation'),
    spec: some(
      'forProvider claimRef resourceRef crossplane schema versions names',
      { resourceRefs: refs },
    ),
    status: some('state phase atProvider', { conditions }),
  });
  const kind = {
    ...THING,
    role: 'composite' as const,
    versions: ['v1'],
    namespaced: false,
  };
  check(
    fc.property(raws, raw => {
      const verdicts = [crossplaneProvider, kroProvider].flatMap(it => [
        it.readInstance(raw, kind).verdict,
        it.definitionKind.project(raw).verdict,
      ]);
      for (const { health, message = '' } of [
        ...verdicts,
        partVerdict(raw, true),
      ]) {
        expect(health).toMatch(
          /^(healthy|progressing|degraded|paused|unknown)$/,
        );
        expect(typeof message).toBe('string');
      }
    }),
  );
});
