import fc from 'fast-check';
import { labWith, placeOf } from '../infrastructure/__testUtils__/lab';
import {
  claimOf,
  madeBy,
  object,
  storeOf,
  webApp,
} from '../infrastructure/__testUtils__/manifests';
import { until } from '../mirror/__testUtils__/harness';
import { InstanceLinks } from './InstanceLinks';

const KEYS = [
  ...Array(6).fill({}),
  { 'farm.io/owner': 'data' },
  { 'farm.io/component': 'one' },
  { 'farm.io/component': 'two' },
  { 'farm.io/ignore': 'true' },
];

/** A claim whose composite makes a workload and a composite, which makes a kro instance with two more. */
function familyIn(namespace: string) {
  const deployment = (name: string) =>
    object('apps/v1', 'Deployment', `${namespace}/${name}`);
  const app = webApp(`${namespace}/app`, 'Deployment.apps');
  const [store, nested] = storeOf(`${namespace}/store`, [app]);
  return [
    object('v1', 'Namespace', namespace),
    ...claimOf(`${namespace}/db`, [store, deployment('proxy')]),
    nested,
    ...['web', 'worker'].map(it => madeBy(app, deployment(it))),
  ];
}

const SIZE = familyIn('any').length;
const indexes = [...Array(SIZE).keys()];
const keyOfEach = fc.array(fc.constantFrom(...KEYS), {
  minLength: SIZE,
  maxLength: SIZE,
});
const order = fc.shuffledSubarray(indexes, { minLength: SIZE });

it.each([
  ['by default', {}],
  ['under adoption', { adoption: { enabled: true } }],
  ['in the TeraSky mode', { terasky: { enabled: true } }],
])(
  'links instances and workloads alike in any order, %s',
  async (_, workloads) => {
    const { config, graph, index, mirror, put } = await labWith([], {
      capstan: { workloads },
    });
    const links = new InstanceLinks(mirror, graph, index, config);
    await until(() => {
      expect(index.knowsInstanceKinds('lab')).toBe(true);
      expect(links.isListing('lab')).toBe(false);
    });
    const refOf = it => graph.refTo(placeOf(it)) ?? placeOf(it);
    const declarationOf = it =>
      it.kind === 'Namespace'
        ? graph.namespaces.get('lab', '', it.metadata.name)?.declaration
        : (index.get(placeOf(it))?.found.instance ?? graph.workload(refOf(it)))
            ?.declaration;
    const seen = new Set<string>();
    let count = 0;

    /** Each step is seen before the next. Gives each object's claim, without its namespace's name. */
    async function claimsAfter(steps: [at: number, keys: object][]) {
      const namespace = `team-${count++}-x`;
      const family = familyIn(namespace);
      for (const [at, keys] of steps) {
        const { metadata } = family[at];
        const annotations = { ...metadata.annotations, ...keys };
        put({ ...family[at], metadata: { ...metadata, annotations } });
        await until(() =>
          expect(declarationOf(family[at])?.annotations).toEqual(keys),
        );
      }
      const claims = family
        .slice(1)
        .map(it => graph.components.claimBy(refOf(it)));
      for (const it of claims) if (it) seen.add(it.entityRef);
      return JSON.parse(JSON.stringify(claims).replaceAll(namespace, 'team'));
    }

    await fc.assert(
      fc.asyncProperty(
        keyOfEach,
        keyOfEach,
        order,
        fc.shuffledSubarray(indexes),
        async (last, first, arrivals, edits) => {
          const shuffled = await claimsAfter([
            ...arrivals.map(at => [
              at,
              edits.includes(at) ? first[at] : last[at],
            ]),
            ...edits.map(at => [at, last[at]]),
          ]);
          expect(shuffled).toEqual(
            await claimsAfter(indexes.map(at => [at, last[at]])),
          );
        },
      ),
      { seed: 1, numRuns: 8, endOnFailure: true },
    );
    expect(seen.size).toBeGreaterThan(1);
  },
  60_000,
);
