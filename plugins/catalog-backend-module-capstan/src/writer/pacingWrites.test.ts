import fc from 'fast-check';
import { WriteQueue } from './WriteQueue';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** The queue before a catalog that works off so many writes a second, in order. */
function start(perSecond: number) {
  const backlog: string[] = [];
  const written: string[] = [];
  const queue = new WriteQueue(async refs =>
    refs.filter(ref => backlog.includes(ref)),
  );
  const drain = () =>
    queue.drain(250, async refs => {
      backlog.push(...refs);
      written.push(...refs);
      return refs;
    });
  return {
    queue,
    backlog,
    written,
    drain,
    add(count: number, lane?: string, prefix = lane) {
      for (let at = 0; at < count; at++) queue.add(`${prefix}-${at}`, lane);
    },
    async pass(seconds: number) {
      for (let tick = 0; tick < seconds * 5; tick++) {
        await drain();
        jest.advanceTimersByTime(200);
        backlog.splice(0, perSecond / 5);
      }
    },
  };
}

it.each([50, 10])(
  "keeps an edit within seconds of a catalog that takes %i of another's 500 a second",
  async perSecond => {
    const lab = start(perSecond);
    lab.add(500, 'busy');
    await lab.pass(8);
    lab.add(1, 'quiet');
    await lab.drain();
    expect(lab.backlog).toContain('quiet-0');
    expect(lab.backlog.length / perSecond).toBeLessThan(3);
    // The catalog is never left idle.
    await lab.pass(500 / perSecond - 7);
    expect([lab.written.length, lab.backlog]).toEqual([501, []]);
  },
);

it("lets a team's next edit pass its own bulk", async () => {
  const lab = start(50);
  lab.add(500, 'busy');
  await lab.pass(1);
  lab.add(1, 'busy', 'late');
  await lab.pass(1);
  expect(lab.written).toContain('late-0');
});

it.each(['team19-40', 'team19-new'])(
  'takes an edit of %s before the unchanged refs that a restart has queued',
  async edited => {
    const lab = start(50);
    for (let team = 0; team < 20; team++) lab.add(100 + team, `team${team}`);
    const batches: string[][] = [];
    const compare = async (refs: string[]) => {
      batches.push(refs);
      return [];
    };
    await lab.queue.drain(250, compare, () => true);
    expect(batches).toHaveLength(1);

    lab.queue.add(edited, 'team19');
    await lab.queue.drain(250, compare);
    expect(batches[1][0]).toBe(edited);
    expect(batches.flat()).toHaveLength(new Set(batches.flat()).size);
    expect(lab.queue.waitsBeside('none')).toBe(false);
  },
);

it('holds nothing back that has no lane', async () => {
  const lab = start(0);
  lab.add(600);
  await lab.drain();
  expect(lab.written).toHaveLength(600);
});

it('writes each ref after it was added, through failures and a catalog that shows nothing', () => {
  const step = fc.oneof(
    fc.tuple(fc.nat(120), fc.constantFrom('a', 'b', undefined)),
    fc.constantFrom('fail', 'pass'),
  );
  return fc.assert(
    fc.asyncProperty(fc.array(step), async steps => {
      const lab = start(0);
      const due = new Map<string, number>();
      for (const next of steps) {
        if (next === 'pass') await lab.pass(1);
        else if (next === 'fail')
          await lab.queue
            .drain(250, Promise.reject.bind(Promise))
            .catch(() => {});
        else {
          lab.add(next[0], next[1], 'c');
          for (let at = 0; at < next[0]; at++)
            due.set(`c-${at}`, lab.written.length);
        }
      }
      await lab.pass(70);
      expect(lab.queue.dueInMs).toBe(Infinity);
      for (const [ref, from] of due)
        expect(lab.written.indexOf(ref, from)).not.toBe(-1);
    }),
    { seed: 1, numRuns: 30 },
  );
});
