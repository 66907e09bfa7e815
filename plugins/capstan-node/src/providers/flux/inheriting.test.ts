import { Fleet } from './__testUtils__/Fleet';
import {
  appliedBy,
  condition,
  failed,
  gitRepository,
  helmRelease,
  inventory,
  kustomization,
  onMain,
  B,
  workload,
} from './__testUtils__/manifests';
import { folderFailures } from './folderFailures';
import { inherit } from './inherit';
import { FLUX_KINDS } from './kinds';

const CART = 'Deployment/shop/cart';

function inheritedFrom(
  path: string,
  { folder = './deploy', others = [] } = {},
) {
  const object = kustomization(path, {
    metadata: {
      labels: { team: 'platform' },
      annotations: { 'farm.io/owner': 'retail' },
    },
    spec: { path: folder },
    status: { inventory: inventory(CART, ...others) },
  });
  const cart = workload('shop/cart', appliedBy(path), { cluster: 'eu-west' });
  const fleet = new Fleet();
  fleet.putIn('eu-west', object);
  return inherit(cart, fleet.objects, []);
}

describe('a Kustomization', () => {
  it.each([
    ...[
      'flux-system',
      'apps',
      'infra-controllers',
      'cluster-apps',
      'dev-team',
      'production',
      'eu-west-prod-2',
      'backend',
    ].map(it => [it, {}]),
    ['retail', { folder: './tenants/retail/' }],
    ['homelab', { others: ['Deployment/bank/vault'] }],
    ['media', { others: ['HelmRelease/shop/films'] }],
    ['acme', { others: ['Kustomization/shop/till'] }],
  ])(
    'named %s, with %j, is a catch-all that passes on annotations alone',
    (name, more) => {
      const { isCatchAll, annotations, labels } = inheritedFrom(
        `flux-system/${name}`,
        more,
      );
      expect([isCatchAll, annotations, labels]).toEqual([
        true,
        { 'farm.io/owner': 'retail' },
        {},
      ]);
    },
  );

  it.each([
    ['checkout', {}],
    ['checkout-prod', { folder: './environments/prod' }],
    ['cluster-autoscaler', {}],
    [
      'checkout',
      { others: ['HelmRelease/shop/checkout-db', 'ConfigMap/other/dashboard'] },
    ],
  ])("named %s, with %j, is a service's own", (name, more) => {
    const { isCatchAll, labels } = inheritedFrom(`flux-system/${name}`, more);
    expect([isCatchAll, labels]).toEqual([undefined, { team: 'platform' }]);
  });

  it("gives a catch-all's labels to the workloads beside it", () => {
    expect(inheritedFrom('shop/apps').labels).toEqual({ team: 'platform' });
  });
});

it('reads no source, and the delivering object last', () => {
  const { objects } = new Fleet([
    helmRelease('shop/cart', { status: { inventory: undefined } }),
  ]);
  const get = jest.fn(objects.get);
  const hubs = [
    {
      cluster: 'hub',
      destinations: [
        { namespace: 'shop', secretName: 's', cluster: 'staging' },
      ],
    },
  ];
  const found = inherit(
    workload('shop/cart', appliedBy('shop/cart', 'helm')),
    { get },
    hubs,
  );
  expect(found).toMatchObject({ isTentative: true });
  expect(
    get.mock.calls.map(([{ kind }, { cluster }]) => `${kind} ${cluster}`),
  ).toEqual(['staging', 'hub', 'staging'].map(it => `HelmRelease ${it}`));
});

it('groups, and passes nothing on to, a workload that a running upgrade has yet to list', () => {
  const upgrading = condition(
    'Reconciling',
    'True',
    'Progressing',
    "Running 'upgrade' action",
  );
  const inheritedWith = (conditions: object[]) => {
    const release = helmRelease('flux-system/cart', {
      metadata: { annotations: { 'farm.io/owner': 'retail' } },
      spec: { targetNamespace: 'shop' },
      status: { conditions, lastAttemptedRevision: '2.0.0' },
    });
    const added = workload('shop/new', appliedBy('flux-system/cart', 'helm'));
    return inherit(added, new Fleet([release]).objects, []);
  };
  const { generatedRelease, annotations } = inheritedWith([upgrading]);
  expect([generatedRelease, annotations]).toEqual(['shop-cart', {}]);
  expect(inheritedWith([])).toBeUndefined();
});

describe("a form's folder", () => {
  function failuresOf(own: object, source: object = {}) {
    const objects = [
      kustomization('shop/forms', own),
      gitRepository('shop/ops', {
        spec: { ref: { branch: 'main' } },
        ...source,
      }),
    ];
    return folderFailures(kind =>
      objects
        .filter(it => it.kind === kind.kind)
        .map(it => ({
          cluster: 'staging',
          object: FLUX_KINDS.find(({ kind: name }) => name === it.kind).project(
            it,
          ),
        })),
    );
  }
  const failing = (reason: string) => ({
    status: { conditions: [failed(reason, 'No luck')] },
  });
  const REPORTED = "Flux's Kustomization shop/forms last reported: No luck";

  it.each([
    [failing('BuildFailed'), {}, REPORTED],
    [
      failing('DependencyNotReady'),
      { status: { artifact: { revision: onMain(B) } } },
      REPORTED,
    ],
    [
      { spec: { suspend: true } },
      {},
      "Flux's Kustomization shop/forms is suspended.",
    ],
    [
      {},
      failing('AuthenticationFailed'),
      "Flux's GitRepository shop/ops last reported: No luck",
    ],
    [
      failing('BuildFailed'),
      { spec: { ref: { name: 'refs/heads/main' } } },
      REPORTED,
    ],
  ])('is not deployed with %j and %j', (own, source, message) => {
    expect(failuresOf(own, source)).toEqual([
      {
        repository: 'github.com/shop/ops',
        path: './apps',
        revision: 'main',
        isRecursive: true,
        message,
      },
    ]);
  });

  it.each([
    [{}, {}],
    [failing('HealthCheckFailed'), {}],
    // A tenant's source that only names the repository.
    [{ spec: { suspend: true } }, { status: { artifact: undefined } }],
    [failing('DependencyNotReady'), {}],
    [failing('BuildFailed'), { spec: { ref: { branch: 'main', tag: 'v1' } } }],
  ])('has no failure with %j and %j', (own, source) => {
    expect(failuresOf(own, source)).toEqual([]);
  });
});
