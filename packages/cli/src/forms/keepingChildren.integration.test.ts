import {
  asArgo,
  capstan,
  configMap,
  folder,
  names,
  refusal,
  render,
} from '../__testUtils__/capstan';
import { KATALOG, shop } from '../__testUtils__/katalogs';

const MADE_BY_FORM = shop('cart', {
  metadata: 'labels: {squad: retail}, annotations: {capstan/form: shop}',
});
const OTHER_GROUP = KATALOG.replace(
  'group: acme.dev',
  'group: platform.example.com',
);
const OTHER_ENTRY = OTHER_GROUP.replace('shop:', 'job:').replace(
  'kind: Shop',
  'kind: Errand',
);

const repository = (katalog, resource = MADE_BY_FORM, more = {}) =>
  folder({
    '.git/HEAD': '',
    'forms/katalog.yaml': katalog,
    'app/cart.yaml': resource,
    ...more,
  });
const plugin = (root, parameters = {}) =>
  asArgo(root, 'app', { katalog: ['/forms'], ...parameters });
const mounted = root =>
  asArgo(root, 'app', {}, { CAPSTAN_KATALOG_PATH: `${root}/forms` });

describe('a render', () => {
  it.each([
    [
      'has another group',
      OTHER_GROUP,
      /katalog.yaml:\d+ has Shop.platform.example.com in spec.crds.shop.apiTypes/,
    ],
    [
      'is switched off',
      `${KATALOG}      enabled: false\n${OTHER_ENTRY.split('crds:\n')[1]}`,
      /no Katalog defines Shop.acme.dev/,
    ],
    [
      'is gone',
      OTHER_ENTRY,
      /the form shop made it, but no Katalog defines Shop.acme.dev/,
    ],
  ])("fails if the entry of a form's resource %s", (_, katalog, reason) => {
    expect(refusal(mounted(repository(katalog)))).toMatch(reason);
  });

  it("fails if a form's resource is given no Katalog, unless an operator runs it", () => {
    const root = repository(KATALOG);
    expect(refusal(asArgo(root))).toContain(
      'Name its Katalog in "katalog", or put Shop.acme.dev in "unexpanded"',
    );
    expect(
      names(render(asArgo(root, 'app', { unexpanded: ['Shop.acme.dev'] }))),
    ).toEqual(['cart']);
  });

  it('fails for a slip in the type of a resource that no form made', () => {
    const typo = KATALOG.replace('group: acme.dev', 'group: amce.dev');
    expect(refusal(mounted(repository(typo, shop('cart'))))).toContain(
      'has Shop.amce.dev',
    );
    expect(refusal(plugin(repository(OTHER_GROUP, shop('cart'))))).toContain(
      'has Shop.platform.example.com',
    );
  });

  it("takes another operator's kind of the same name, and a folder with no resource yet", () => {
    expect(
      names(render(mounted(repository(OTHER_GROUP, shop('cart'))))),
    ).toEqual(['cart']);
    expect(names(render(plugin(repository(KATALOG, configMap('a')))))).toEqual([
      'a',
    ]);
  });
});

describe('a check', () => {
  function check(cwd, ...args) {
    const { status, stdout } = capstan(['check', '-o', 'json', ...args], {
      cwd,
    });
    const results = JSON.parse(stdout).results.filter(
      it => it.outcome !== 'pass',
    );
    return [
      status,
      ...results.map(it => `${it.outcome} ${it.file} ${it.message}`),
    ];
  }
  const REQUIRED = KATALOG.replace(
    'order: 1}}',
    'order: 1}, tier: {label: Tier, required: true, order: 4}}',
  );

  it.each([
    [
      'a new required field',
      REQUIRED,
      /^fail app\/cart.yaml .*Tier is required/,
    ],
    [
      'an unknown key',
      KATALOG.replace('replicas:', 'replica:'),
      /^fail forms\/katalog.yaml .*replica/,
    ],
    [
      'a misspelt function',
      KATALOG.replace('ternary', 'tenary'),
      /^fail forms\/katalog.yaml .*tenary/,
    ],
    [
      'a misspelt field',
      KATALOG.replace('{{ .spec.image }}', '{{ .spec.imgae }}'),
      /^fail app\/cart.yaml .*image/,
    ],
    ['another group', OTHER_GROUP, /^fail app\/cart.yaml .*make the two agree/],
  ])('of a Katalog alone finds %s', (_, katalog, result) => {
    expect(check(repository(katalog), 'forms/katalog.yaml')).toEqual([
      1,
      expect.stringMatching(result),
    ]);
  });

  it("of the Katalog's folder, or of the resources, finds the same", () => {
    const root = repository(REQUIRED);
    const found = [1, expect.stringMatching(/^fail app\/cart.yaml .*Tier/)];
    expect(check(root, 'forms')).toEqual(found);
    expect(check(root, 'app', '--katalog=forms')).toEqual(found);
    expect(check(repository(OTHER_ENTRY), 'app', '--katalog=forms')[0]).toBe(1);
  });

  it('passes a Katalog whose resources it takes, whatever patches and namesakes there are', () => {
    const root = repository(KATALOG, MADE_BY_FORM, {
      'production/cart.yaml': MADE_BY_FORM,
      'overlay/kustomization.yaml': 'patches: [{path: patch.yaml}]',
      'overlay/patch.yaml': shop('cart', { metadata: 'labels: {}' }),
    });
    expect(
      capstan(['check', 'forms/katalog.yaml', '--strict'], { cwd: root }),
    ).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Checked 3 objects'),
    });
  });

  it('does not pass a resource whose Katalog it cannot tell', () => {
    const unknown = pattern => [
      0,
      expect.stringMatching(`^could-not-evaluate app/cart.yaml .*${pattern}`),
    ];
    expect(check(repository(KATALOG), 'app')).toEqual(
      unknown('Name its Katalog'),
    );
    const two = repository(REQUIRED, MADE_BY_FORM, {
      'old/katalog.yaml': KATALOG,
    });
    expect(check(two, 'forms')).toEqual(unknown('uses old/katalog.yaml'));
  });

  it("fails, as the sidecar would, for a form's resource without its Katalog", () => {
    expect(check(repository(KATALOG), 'app', '--as-render')).toEqual([
      1,
      expect.stringMatching(/^fail app\/cart.yaml .*Name its Katalog/),
    ]);
  });
});
