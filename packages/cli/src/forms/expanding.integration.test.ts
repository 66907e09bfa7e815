import { join } from 'node:path';
import {
  asArgo,
  capstan,
  component,
  configMap,
  deployment,
  folder,
  names,
  refusal,
  render,
} from '../__testUtils__/capstan';
import {
  FEW_REPLICAS,
  KATALOG,
  shop,
  withRule,
} from '../__testUtils__/katalogs';

const repository = (files = {}) =>
  folder({
    '.git/HEAD': '',
    'forms/katalog.yaml': KATALOG,
    'forms/other.yaml': configMap('other'),
    'app/cart.yaml': shop('cart'),
    ...files,
  });
const plugin = (root, parameters = {}, env = {}) =>
  asArgo(root, 'app', { katalog: ['/forms'], ...parameters }, env);

it('puts stamped children after their resource, the same each time', () => {
  const root = repository({
    'app/catalog-info.yaml': component('till'),
    'app/cart.yaml': shop('cart', {
      metadata:
        'namespace: retail, labels: {squad: retail}, annotations: {acme.dev/trial: "true", farm.io/system: sales}',
      spec: 'image: cart:latest, port: 79',
    }),
    'app/z.yaml': configMap('z'),
  });
  const run = () => capstan(['render', '-o', 'json'], plugin(root));
  const first = run();
  expect(run()).toEqual(first);
  expect(first.stderr).toContain(
    'cart.yaml:1: Shop retail/cart: spec.image: Pin the image',
  );
  const { items } = JSON.parse(first.stdout);
  expect(items).toMatchObject([
    { kind: 'Shop', spec: { port: 79 } },
    {
      kind: 'Deployment',
      metadata: {
        name: 'cart-deployment',
        namespace: 'retail',
        annotations: {
          'farm.io/component': 'till',
          'farm.io/owner': 'retail',
          'farm.io/system': 'sales',
        },
      },
      spec: { replicas: 1 },
    },
    { kind: 'Service', spec: { ports: [{ port: 80 }] } },
    { kind: 'ConfigMap' },
  ]);
  expect(first.stdout).not.toContain('ownerReferences');
});

it('leaves the namespace open where the resource does, and can leave the resource out', () => {
  const items = render(plugin(repository(), { 'children-only': 'true' }));
  expect(items).toMatchObject([{ kind: 'Deployment', spec: { replicas: 4 } }]);
  expect(items[0].metadata.annotations['farm.io/component']).toBe('cart');
  expect(items[0].metadata).not.toHaveProperty('namespace');
});

it.each([
  {
    tool: 'Helm',
    files: {
      'made/Chart.yaml': 'apiVersion: v2\nname: made\nversion: 1.0.0\n',
      'made/values.yaml': 'prefix: my\n',
      'made/templates/cart.yaml': shop('"{{ .Values.prefix }}-cart"'),
    },
  },
  {
    tool: 'Kustomize',
    files: {
      'made/kustomization.yaml': 'namePrefix: my-\nresources: [cart.yaml]\n',
      'made/cart.yaml': shop('cart'),
    },
  },
])('expands what $tool renders', ({ files }) => {
  const cwd = repository(files);
  expect(names(render({ cwd }, 'made', '--katalog', 'forms'))).toEqual([
    'my-cart',
    'my-cart-deployment',
  ]);
});

it('finds a Katalog from the source, the working directory and a mount, and uses it once', () => {
  const cwd = repository({ 'app/katalog.yaml': KATALOG });
  const mount = folder({
    '..2026/shop': KATALOG,
    '..data': { link: '..2026' },
    shop: { link: '..data/shop' },
  });
  const env = { CAPSTAN_KATALOG_PATH: mount };
  const flags = ['katalog.yaml', 'forms', join(cwd, 'forms/katalog.yaml')].map(
    path => `--katalog=${path}`,
  );
  const expanded = ['cart', 'cart-deployment'];
  expect(names(render({ cwd, env }, 'app', ...flags))).toEqual(expanded);
  const { stdout } = capstan(['stamp', '-o', 'json'], {
    cwd,
    env,
    input: shop('cart'),
  });
  expect(names(JSON.parse(stdout).items)).toEqual(expanded);
});

it('says so when a Katalog among the manifests is not used', () => {
  const root = repository({ 'app/katalog.yaml': KATALOG });
  const { stdout, stderr } = capstan(['render'], asArgo(root));
  expect(stdout.match(/^kind: .*/gm)).toEqual(['kind: Shop']);
  expect(stderr).toContain('katalog.yaml:1: the Katalog is left out');
});

it.each([
  [
    'a broken rule',
    '{field: spec.image, prefix: a, message: No}',
    /cart.yaml:1: Shop cart: spec.image: No/,
  ],
  [
    'the clock',
    '{field: spec.image, message: No, when: [{time: {after: "00:00"}}]}',
    /clock/,
  ],
  [
    'other instances',
    '{field: spec.image, operator: unique, message: No}',
    /instances/,
  ],
])('prints nothing for %s', (_, rule, reason) => {
  const root = repository({ 'forms/katalog.yaml': withRule(rule) });
  expect(capstan(['render'], plugin(root))).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(reason),
  });
});

it('enforces the mounted policies on the children', () => {
  const env = { CAPSTAN_POLICY_PATH: folder({ 'few.yaml': FEW_REPLICAS }) };
  expect(capstan(['render'], plugin(repository(), {}, env))).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/Deployment cart-deployment: .*Too many/),
  });
});

it.each([
  [
    { 'forms/katalog.yaml': KATALOG.replace('order: 3', 'order: 2') },
    /katalog.yaml:\d+: spec.crds.shop.serve.*order collision/,
  ],
  [
    { 'forms/second.yaml': KATALOG.replace('Katalog', 'Katlog') },
    /second.yaml:\d+: kind/,
  ],
  [{ 'forms/katalog.yaml': '' }, /there is no Katalog in/],
  [
    { 'app/more.yaml': deployment('cart-deployment') },
    /has the child Deployment cart-deployment, which also is in more.yaml:1/,
  ],
])(
  'refuses %#: a fault that would prune or replace an object',
  (files, reason) => {
    expect(refusal(plugin(repository(files)))).toMatch(reason);
  },
);

it("reads nothing outside the repository, which cannot replace the operator's Katalog", () => {
  const outside = folder({
    'katalog.yaml': withRule('{field: a, message: b}'),
  });
  const root = repository({ 'linked/a': { link: outside } });
  const reasonFor = path => refusal(plugin(root, { katalog: [path] }));
  expect(reasonFor('../..')).toContain('is outside the repository');
  expect(reasonFor(outside)).toContain('does not exist');
  expect(reasonFor('/linked')).toContain('link that leaves the repository');
  expect(refusal(plugin(root, {}, { CAPSTAN_KATALOG_PATH: outside }))).toMatch(
    /forms\/katalog.yaml:\d+: spec.crds.shop/,
  );
});

it('reads any Katalog that is named in a terminal, but follows no link out of the repository', () => {
  const outside = folder({ 'katalog.yaml': KATALOG });
  const cwd = repository({ 'linked/a': { link: outside } });
  const items = render({ cwd }, 'app', '--katalog', outside);
  expect(names(items)).toEqual(['cart', 'cart-deployment']);
  expect(refusal({ cwd }, ['render', 'app', '--katalog', 'linked'])).toContain(
    'link that leaves the repository',
  );
});
