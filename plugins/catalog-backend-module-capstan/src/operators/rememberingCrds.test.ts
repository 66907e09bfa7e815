import { graceless } from '../removal/__testUtils__/graceless';
import { StoredMap } from '../store/StoredMap';
import { KnownCrds } from './KnownCrds';

const NAME = 'queues.example.com';
const QUEUES = {
  cluster: 'lab',
  name: NAME,
  kind: 'Queue',
  group: 'example.com',
  revision: 'a/1',
  operator: { id: 'queues' },
  evidence: 'olm',
};
const PRESENT = {
  status: 200,
  body: { items: [{ metadata: { name: NAME } }] },
};
const ABSENT = { status: 200, body: { items: [] } };

/** A new writer, with what an earlier one stored. `answer` is the cluster's own. */
async function writer(answer) {
  const stored = await StoredMap.load({
    all: async () => new Map([[`lab/${NAME}`, QUEUES]]),
  });
  let mirrored = [];
  const cluster = {
    isWatched: true,
    hasSettled: () => true,
    sources: () => [],
    knownCrds: () => mirrored,
  };
  const request = jest.fn(async () => answer);
  const removal = graceless();
  const known = new KnownCrds({
    fleet: { cluster: () => cluster },
    mirror: { request },
    open: removal.open,
    retiredClusters: [],
    stored,
    choice: () => undefined,
    onDue: name => known.update(name),
  });
  return {
    cluster,
    known,
    request,
    async namesAfter(crds) {
      mirrored = crds;
      known.update('lab');
      await removal.step();
      return known.all().map(crd => crd.name);
    },
  };
}

it.each([
  ['has it', PRESENT, [NAME]],
  ['fails', { status: 503 }, [NAME]],
  ['lacks it too', ABSENT, []],
])(
  'asks about a CRD that its mirror lacks, and the cluster %s',
  async (_, answer, expected) => {
    expect(await (await writer(answer)).namesAfter([])).toEqual(expected);
  },
);

it('keeps a deleted CRD until its grace is over', async () => {
  const { known, namesAfter, request } = await writer(ABSENT);
  known.update('lab');
  known.check();
  await new Promise(setImmediate);
  expect(request).not.toHaveBeenCalled();
  expect(known.all()).toEqual([QUEUES]);
  expect(await namesAfter([])).toEqual([]);
});

it('forgets the CRDs of a cluster where they are no longer watched', async () => {
  const { cluster, known, namesAfter, request } = await writer({ status: 403 });
  expect(await namesAfter([])).toEqual([NAME]);
  cluster.isWatched = false;
  expect(await namesAfter([])).toEqual([]);

  const later = performance.now() + 60_000;
  const clock = jest.spyOn(performance, 'now').mockReturnValue(later);
  known.check();
  clock.mockRestore();
  await new Promise(setImmediate);
  expect(request).toHaveBeenCalledTimes(1);
});
