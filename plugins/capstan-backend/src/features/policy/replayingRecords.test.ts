import { replay } from './__testUtils__/replay';

const rowsOf = ({ items }) =>
  items.map(
    ({ result, policy, objects }) =>
      `${result} ${policy}: ${[...new Set(objects.map(it => it.kind))].join(' ')}`,
  );

describe('what the real Kyverno wrote', () => {
  it.each([
    [
      'cart',
      'failing',
      'fail disallow-withdrawn-images: Deployment ReplicaSet Pod',
    ],
    [
      'payments',
      'passing',
      'pass disallow-withdrawn-images: Deployment ReplicaSet Pod',
    ],
    ['orders-db', 'passing', 'pass disallow-withdrawn-images: StatefulSet Pod'],
    ['checkout', 'passing', 'pass disallow-withdrawn-images: ReplicaSet Pod'],
  ])(
    'makes %s %s, with one row for each policy',
    async (name, status, first) => {
      const page = await replay('kyverno-sample', name);
      expect([page.status, page.total, rowsOf(page)[0]]).toEqual([
        status,
        3,
        first,
      ]);
    },
  );

  it('gives a Rollout the failure of an unannotated Service in front of it', async () => {
    expect(rowsOf(await replay('kyverno-others', 'checkout'))).toEqual([
      'fail three-replicas: Rollout',
      'fail require-contact: Service',
    ]);
  });

  it('shows the rules that it could not evaluate', async () => {
    const page = await replay('kyverno-others', 'orders-db');
    expect([page.status, ...rowsOf(page).slice(0, 2)]).toEqual([
      'warning',
      'error broken: StatefulSet',
      'error checkout/broken-cel: StatefulSet',
    ]);
  });
});

describe('what the real Gatekeeper wrote', () => {
  it.each([
    ['sample', 'shipping', 'failing', /^$/],
    ['sample', 'inventory', 'passing', /^$/],
    [
      'refused',
      'inventory',
      'not-evaluated',
      /cannot load K8sRequiredLabels typo: .*enforcement/,
    ],
    [
      'broken',
      'shipping',
      'not-evaluated',
      /cannot load the template k8srequiredlabels: .*rego_type_error/s,
    ],
    [
      'late',
      'inventory',
      'not-evaluated',
      /has not audited K8sRequiredLabels late/,
    ],
    ['cut', 'shipping', 'failing', /only 20 of the 40/],
    ['exempted', 'shipping', 'not-evaluated', /^$/],
  ])('in the scene %s makes %s %s', async (scene, name, status, reason) => {
    const page = await replay(`gatekeeper-${scene}`, name);
    expect(page.status).toBe(status);
    expect(page.gaps.map(gap => gap.reason).join()).toMatch(reason);
  });
});
