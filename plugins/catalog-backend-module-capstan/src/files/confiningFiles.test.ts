import { ConfigReader } from '@backstage/config';
import {
  catalogInfo,
  CART,
  entity,
  fileLab,
  OURS,
  ROOT,
  THEIRS,
} from './__testUtils__/fileLab';
import { FileRules } from './FileRules';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const cart = (spec = {}, more = {}) => entity('Component', 'cart', spec, more);

describe("a file's reach", () => {
  const integrations = { gitea: [{ host: 'tea.example' }] };
  const rules = new FileRules(new ConfigReader({ integrations }), {
    sharedPrefixes: [],
  });
  const GITLAB = 'https://gitlab.com/org/shop/-/blob/main/a.yaml';
  const GITEA = 'https://tea.example/org/shop/src/branch/main/a.yaml';
  const AZURE = 'https://dev.azure.com/org/project/_git/shop?path=/a.yaml';
  const WEB = 'https://files.example/teams/shop/a.yaml';

  it.each([
    [ROOT, '../README.md', true],
    [ROOT, '/docs/a.md', true],
    [ROOT, 'https://github.com/Shop/Cart/blob/next/a.md', true],
    [ROOT, '../../../../payroll/blob/main/a.md', false],
    [ROOT, 'https://github.com/shop/cart-2/blob/main/a.md', false],
    [ROOT, `${OURS}/..%2F..%2F..%2Fpayroll/blob/main/a.md`, false],
    [ROOT, `${OURS}/%252e%252e/a.md`, false],
    [ROOT, 'https://gitlab.com/shop/cart/blob/main/a.md', false],
    [GITLAB, './docs/a.md', true],
    [GITLAB, 'https://gitlab.com/org/shop/inner/-/blob/main/a.md', false],
    [GITEA, './docs/a.md', true],
    [GITEA, 'https://tea.example/org/hr/src/branch/main/a.md', false],
    [AZURE, './docs/a.md', true],
    [AZURE, 'https://dev.azure.com/org/project/_git/hr?path=/a.md', false],
    [WEB, './docs/a.md', true],
    [WEB, '../a.md', false],
    [WEB, '../shop-2/a.md', false],
    [WEB, './..;/hr/a.md', false],
    [`${WEB}?team=shop`, `${WEB}?team=hr`, false],
  ])('from %s to %s: %s', (root, target, isAllowed) => {
    const url = rules.resolve(target, root);
    expect(rules.refusalOf(url, root) === undefined).toBe(isAllowed);
  });
});

describe.each(
  Object.entries({
    $text: url => [cart({ it: { $text: url } })],
    $json: url => [cart({ it: { $json: url } })],
    $yaml: url => [cart({ it: [{ $yaml: url }] })],
    $openapi: url => [cart({ it: { $openapi: url } })],
    'a placeholder beside __proto__': url => [
      cart({ it: { $text: url, ['__proto__']: 1 } }),
    ],
    'a placeholder in what is pulled in': () => [
      cart({ it: { $yaml: '/relay.yaml' } }),
    ],
    'a $ref': () => [cart({ it: { $asyncapi: '/api.yaml' } })],
    'a Location': target => [cart(), entity('Location', 'l', { target })],
  }),
)('%s', (_, entitiesFor) => {
  const serving = (repository: string) => {
    const url = `${repository}/it.json`;
    return {
      [ROOT]: catalogInfo(...entitiesFor(url)),
      [url]: catalogInfo(entity('API', 'it', { definition: 'hunter2' })),
      [`${OURS}/relay.yaml`]: `$text: ${url}`,
      [`${OURS}/api.yaml`]: `info: {$ref: "${url}#/spec"}`,
    };
  };
  const has = lab => JSON.stringify([...lab.rows]).includes('hunter2');

  it("brings what is in the file's repository", async () => {
    const lab = await fileLab(serving(OURS));
    const file = await lab.read();
    expect([file.invalid, file.failure]).toEqual([[], undefined]);
    expect(has(lab)).toBe(true);
  });

  it('does not ask for what is in another', async () => {
    const lab = await fileLab(serving(THEIRS));
    expect(JSON.stringify(await lab.read())).toMatch(
      /payroll\S+ is outside.*sharedPrefixes/,
    );
    expect(lab.asked).not.toContain(`${THEIRS}/it.json`);
  });

  it.each([{}, { sharedPrefixes: [THEIRS], allowedPrefixes: [OURS] }])(
    'brings what is shared, until the rules become %j',
    async tighter => {
      const lab = await fileLab(serving(THEIRS), { sharedPrefixes: [THEIRS] });
      await lab.read();
      expect(has(await lab.restart())).toBe(true);
      const later = await lab.restart(tighter);
      expect(has(later)).toBe(false);
      await later.read();
      expect(has(later)).toBe(false);
    },
  );
});

it.each([
  ['dir:.', true],
  ['url:https://github.com/shop/cart', true],
  ['url:https://github.com/shop/payroll', false],
  ['dir:../../../../payroll/tree/main', false],
])('keeps the techdocs-ref %s: %s', async (ref, isKept) => {
  const key = 'backstage.io/techdocs-ref';
  const annotations = { [key]: ref };
  const lab = await fileLab({ [ROOT]: catalogInfo(cart({}, { annotations })) });
  const { entities, failure } = await lab.read();
  expect([key in entities[0].metadata.annotations, !failure]).toEqual([
    isKept,
    isKept,
  ]);
});

it.each(['Group', 'user', 'Template'])(
  'defines a %s only while privilegedKinds lists it',
  async kind => {
    const lab = await fileLab(
      { [ROOT]: catalogInfo(cart(), entity(kind, 'admins')) },
      { privilegedKinds: ['Group', 'User', 'Template'] },
    );
    await lab.read();
    expect(lab.refs()).toHaveLength(2);
    const later = await lab.restart({});
    later.use();
    expect(later.refs()).toEqual([CART]);
    expect((await later.read()).invalid).toMatchObject([
      { reason: expect.stringContaining('may not define') },
    ]);
    expect(later.refs()).toEqual([CART]);
  },
);

it.each([
  [{ $yaml: './a' }, 'key: "hunter2\\q"', /line 1: text in double quotes/],
  [{ $yaml: './a' }, 'hunter2: 1\nhunter2: 2', /line 2: a key appears twice/],
  [{ $json: './a' }, '{\n"key": hunter2}', /line 2: the JSON is malformed/],
  [{ $openapi: './a' }, 'a: {$ref: "./a#/hunter2"}', /has a \$ref to/],
  [{ $text: './a' }, new Error('failed, 500 hunter2'), /answered 500/],
  [{ $yaml: './a' }, '$yaml: ./a', /levels deep/],
  [{ $hunter2: './a' }, '', /placeholder that is not one of/],
])('says what is wrong with %j of %j', async (pulled, content, reason) => {
  const lab = await fileLab({
    [ROOT]: catalogInfo(cart({ pulled })),
    [`${OURS}/deploy/a`]: content,
  });
  const file = await lab.read();
  expect(file.invalid[0].reason).toMatch(reason);
  expect(JSON.stringify(file)).not.toContain('hunter2');
});

it('tells nothing of a file to a component that it does not define', async () => {
  const lab = await fileLab({
    [ROOT]: catalogInfo(
      entity('API', 'hunter2', { definition: { $text: './none' } }),
      entity('Location', 'more', { target: './hunter2.yaml' }),
    ),
  });
  const shown = JSON.stringify(await lab.read());
  expect(shown).toContain('was not found');
  expect(shown).not.toContain('hunter2');
});

it('opens what an earlier release stored, as far as the rules allow', async () => {
  const pulling = (name, $text) => entity('API', name, { it: { $text } });
  const row = {
    entities: [
      cart(),
      pulling('near', './a.md'),
      pulling('far', `${THEIRS}/a.md`),
      entity('Group', 'admins'),
    ],
    withdrawn: [],
    invalid: [{ entityRef: 'api:default/a', reason: 'hunter2' }],
    failure: { message: 'hunter2', fix: '' },
  };
  const served = { [ROOT]: new Error('fetch failed') };
  const lab = await fileLab(served, {}, new Map([[ROOT, row]]));
  expect(JSON.stringify([...lab.rows])).not.toContain('hunter2');
  await lab.read();
  expect(lab.refs()).toEqual([CART, 'api:default/near']);
});
