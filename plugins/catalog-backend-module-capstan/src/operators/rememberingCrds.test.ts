import { graceless } from '../removal/__testUtils__/graceless';
import { loadMap } from '../store/__testUtils__/memoryTable';
import { followCrds } from './followCrds';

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

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** A new leader, with what an earlier one stored. `answer` is the cluster's own. */
async function leader(answer) {
  const stored = await loadMap([[`lab/${NAME}`, QUEUES]]);
  let mirrored = [];
  const cluster = {
    name: 'lab',
    isWatched: true,
    hasSettled: () => true,
    sources: () => [],
    knownCrds: () => mirrored,
  };
  const request = jest.fn(async () => answer);
  const { context, step } = await graceless({ request });
  const read = followCrds({
    context,
    stored,
    choice: () => undefined,
    onChange() {},
    onDetailDue: () => read(cluster),
  });
  const all = () => [...stored.values.values()];
  return {
    cluster,
    all,
    read,
    request,
    async namesAfter(crds) {
      mirrored = crds;
      read(cluster);
      await step();
      return all().map(crd => crd.name);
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
    expect(await (await leader(answer)).namesAfter([])).toEqual(expected);
  },
);

it('keeps a deleted CRD until its grace is over', async () => {
  const { all, cluster, namesAfter, read, request } = await leader(ABSENT);
  read(cluster);
  await jest.advanceTimersByTimeAsync(5_000);
  expect(request).not.toHaveBeenCalled();
  expect(all()).toEqual([QUEUES]);
  expect(await namesAfter([])).toEqual([]);
});

it('forgets the CRDs of a cluster where they are no longer watched', async () => {
  const { cluster, namesAfter, request } = await leader({ status: 403 });
  expect(await namesAfter([])).toEqual([NAME]);
  cluster.isWatched = false;
  expect(await namesAfter([])).toEqual([]);

  await jest.advanceTimersByTimeAsync(60_000);
  expect(request).toHaveBeenCalledTimes(1);
});
