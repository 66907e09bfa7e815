import {
  CART,
  catalogInfo,
  entity,
  fileLab,
  HANGS,
  OURS,
  ROOT,
  THEIRS,
} from './__testUtils__/fileLab';

const MINUTE = 60_000;
const GOOD = catalogInfo(entity('Component', 'cart'));

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it.each([
  [59, [CART]],
  [61, []],
])(
  'gives a component that returns after %i minutes and a restart %j',
  async (minutes, refs) => {
    const served = { [ROOT]: GOOD };
    const lab = await fileLab(served);
    await lab.read();
    lab.leave();
    served[ROOT] = 'a: [';
    await jest.advanceTimersByTimeAsync(30 * MINUTE);
    const later = await lab.restart();
    later.files.prune();
    await jest.advanceTimersByTimeAsync((minutes - 30) * MINUTE);
    expect([lab.asked, later.asked]).toEqual([[ROOT], []]);
    await later.read();
    expect(later.refs()).toEqual(refs);
    await jest.advanceTimersByTimeAsync(90 * MINUTE);
    expect(later.refs()).toEqual(refs);
  },
);

describe('beside 300 files that hang', () => {
  async function start() {
    const served = { [ROOT]: GOOD };
    const lab = await fileLab(served);
    for (let at = 0; at < 300; at++) {
      served[`${THEIRS}/${at}.yaml`] = HANGS;
      lab.use(`${THEIRS}/${at}.yaml`, `component:default/c${at}`, 'payroll');
    }
    await jest.advanceTimersByTimeAsync(10_500);
    return lab;
  }

  it("another tenant's file is read at once", async () => {
    const lab = await start();
    await lab.read();
    expect(lab.refs()).toEqual([CART]);
  });

  it("the same tenant's new file is read in the next turn", async () => {
    const lab = await start();
    lab.use(ROOT, CART, 'payroll');
    await jest.advanceTimersByTimeAsync(1_000);
    expect(lab.refs()).toEqual([CART]);
  });

  it('the server is blamed only for what it was asked', async () => {
    const lab = await start();
    const told = Map.groupBy([...lab.rows], ([url]) => lab.asked.includes(url));
    const blames = (isAsked: boolean) =>
      told.get(isAsked).map(([, it]) => /server/.test(it.failure.fix));
    expect(blames(true)).toContain(true);
    expect(blames(false)).not.toContain(true);
    expect(told.get(false)[0][1].failure.message).toMatch(/Capstan's queue/);
  });
});

it('forgets a file that allowedPrefixes no longer covers', async () => {
  const lab = await fileLab({ [ROOT]: GOOD }, { allowedPrefixes: [OURS] });
  await lab.read();
  expect((await lab.restart()).rows.size).toBe(1);
  expect((await lab.restart({ allowedPrefixes: [THEIRS] })).rows.size).toBe(0);
});

it('keeps what is behind a target that fails, but not what no Location lists', async () => {
  const listing = (...targets) =>
    catalogInfo(
      entity('Component', 'cart'),
      entity('Location', 'parts', { targets }),
    );
  const served = {
    [ROOT]: listing('../dropped.yaml', '../failing.yaml'),
    [`${OURS}/dropped.yaml`]: catalogInfo(entity('API', 'dropped')),
    [`${OURS}/failing.yaml`]: catalogInfo(
      entity('Location', 'more', { target: './behind.yaml' }),
    ),
    [`${OURS}/behind.yaml`]: catalogInfo(entity('API', 'behind')),
  };
  const lab = await fileLab(served);
  await lab.read();
  expect(lab.refs()).toHaveLength(3);

  served[ROOT] = listing('../failing.yaml');
  delete served[`${OURS}/failing.yaml`];
  await jest.advanceTimersByTimeAsync(10 * MINUTE);
  expect(lab.refs()).toEqual([CART, 'api:default/behind']);
});
