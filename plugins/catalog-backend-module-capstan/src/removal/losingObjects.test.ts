import fc from 'fast-check';
import { GRACE_MS, HOLD_MS, Lab } from './__testUtils__/lab';
import { Referee } from './__testUtils__/Referee';

const NAMES = [...'abcdefghijkl'];
const RETAIL = { 'farm.io/owner': 'retail' };
const HOUR_MS = 3_600_000;

const wait = (ms: number) => jest.advanceTimersByTimeAsync(ms);

let lab: Lab;
const kept = () => NAMES.filter(name => lab.claimOn(name));
const deleteAll = (names: string[]) => names.forEach(it => lab.delete(it));

async function start() {
  await lab?.stop();
  lab = new Lab();
  lab.put('Namespace', 'kube-system');
  lab.put('Namespace', 'shop', RETAIL);
  for (const name of NAMES) lab.deploy(name);
  await lab.restart();
  await wait(20_000);
}

beforeEach(() => {
  jest.useFakeTimers();
  return start();
});
afterEach(async () => {
  await lab.stop();
  jest.useRealTimers();
});

it('gives a deleted workload ten seconds', async () => {
  lab.delete('a');
  await wait(9_900);
  expect(kept()).toEqual(NAMES);
  await wait(400);
  expect(kept()).toEqual(NAMES.slice(1));
});

it.each([
  [6, false],
  [7, true],
])('holds only a loss of most: %i of 12', async (count, isHeld) => {
  deleteAll(NAMES.slice(0, count));
  await wait(GRACE_MS + 1_000);
  expect(kept()).toEqual(isHeld ? NAMES : NAMES.slice(count));
});

it('takes a loss that is spread over seconds for one', async () => {
  for (const name of NAMES) {
    lab.delete(name);
    await wait(1_000);
  }
  await wait(GRACE_MS * 2);
  expect(kept()).toEqual(NAMES);
});

it('waits with a small loss while another kind catches up', async () => {
  lab.setState('Deployment', 'stale');
  lab.delete('a');
  await wait(GRACE_MS * 3);
  expect(kept()).toEqual(NAMES);
  await wait(GRACE_MS * 4);
  expect(kept()).toEqual(NAMES.slice(1));
});

it("delays no later deletion, and heeds no earlier hold's confirmation", async () => {
  deleteAll(NAMES.slice(0, 8));
  await wait(30_000);
  const first = await lab.published();
  lab.delete('l');
  await wait(GRACE_MS + 1_000);
  expect(kept()).toEqual(NAMES.slice(0, 11));

  await lab.confirm(first.hold.id);
  await wait(2_000);
  expect(kept()).toEqual(['i', 'j', 'k']);

  for (const name of NAMES) lab.deploy(name);
  deleteAll(NAMES);
  await wait(30_000);
  expect(kept()).toEqual(NAMES);
});

it('lets no steady deletions keep a hold open', async () => {
  const previews = Array.from({ length: 8 }, (_, at) => `preview-${at}`);
  for (const name of previews) lab.deploy(name);
  deleteAll(NAMES);
  for (const name of previews) {
    await wait(11_000);
    lab.delete(name);
  }
  await wait(GRACE_MS + 1_000);
  expect(kept()).toEqual(NAMES);
  expect(previews.filter(name => lab.claimOn(name))).toEqual(
    previews.slice(0, 5),
  );
});

it('keeps the owner of a Namespace that returns bare, until it is annotated', async () => {
  const before = lab.claimOn('a');
  deleteAll(NAMES);
  lab.put('Namespace', 'shop');
  await wait(60_000);
  expect(lab.claimOn('a')).toEqual(before);

  lab.put('Namespace', 'shop', RETAIL);
  for (const name of NAMES) lab.deploy(name);
  await wait(1_000);
  expect(lab.claimOn('a')).toEqual(before);
  expect(await lab.published()).toBeUndefined();
});

it.each([
  [HOUR_MS - 60_000, true],
  [HOUR_MS + 60_000, false],
])('remembers an age for an hour: after %i ms', async (ms, isSenior) => {
  const { createdAt } = lab.claimOn('a');
  lab.delete('a');
  await wait(GRACE_MS + 1_000);
  expect(lab.claimOn('a')).toBeUndefined();
  await lab.restart(() => jest.setSystemTime(Date.now() + ms));
  lab.deploy('a');
  expect(lab.claimOn('a').createdAt).toBe(
    isSenior ? createdAt : new Date().toISOString(),
  );
});

const some = (minLength: number, maxLength = NAMES.length) =>
  fc.subarray(NAMES, { minLength, maxLength });
const event = fc.record({
  kind: fc.constantFrom(
    'deploy',
    'deploy',
    'delete',
    'delete',
    'replace',
    'confirm',
    'nothing',
  ),
  names: fc.oneof(some(1, 2), some(7)),
  isUnseen: fc.constantFrom(false, false, true),
  thenWait: fc.constantFrom(0, 1_000, 6_000, 12_000, 40_000, HOLD_MS / 2),
});

it('removes neither too soon nor never, whatever comes and goes, through restarts', async () => {
  const seen = { holds: 0, removals: 0, returns: 0 };

  async function play(events) {
    await start();
    const referee = new Referee(lab, NAMES, seen);
    for (const next of events) await referee.play(next);
    await referee.pass(HOLD_MS + 20_000);
    expect(kept()).toEqual(NAMES.filter(name => referee.running.has(name)));
    expect((await lab.tables.clusters.all()).get('lab').losses).toEqual({
      held: [],
      released: [],
    });
    expect(await lab.published()).toBeUndefined();
  }

  await fc.assert(
    fc.asyncProperty(fc.array(event, { minLength: 3, maxLength: 10 }), play),
    { seed: 13, numRuns: 30 },
  );
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(5);
}, 120_000);
