import { readSubject } from '../policy/subjects';
import { applicationKind, confirmedApplication } from '../providers/argocd';
import { trackingApplication } from '../workloads';

const CORE = {
  cluster: 'prod',
  namespace: 'shop',
  kind: 'Service',
  name: 'cart',
};
const KNATIVE = { ...CORE, group: 'serving.knative.dev' };

describe.each([
  ['a core Service', '', CORE, KNATIVE],
  ['a Knative Service', KNATIVE.group, KNATIVE, CORE],
])('an Application that deploys %s', (_, group, deployed, other) => {
  it('is not named by a tracking id that was copied to the other Service', () => {
    const annotations = {
      'argocd.argoproj.io/tracking-id': `store:${group}/Service:shop/cart`,
    };
    expect(trackingApplication({ annotations }, deployed)).toBe('store');
    expect(trackingApplication({ annotations }, other)).toBeUndefined();
  });

  it('does not confirm the label of the other Service', () => {
    const application = applicationKind.project({
      status: { resources: [{ ...CORE, group }] },
    });
    const held = { cluster: 'prod', application };
    const mark = { name: 'store', by: 'label' };
    expect(confirmedApplication(deployed, mark, [held])).toBe(held);
    expect(confirmedApplication(other, mark, [held])).toBeUndefined();
  });
});

it("does not take another group's Namespace for a Kubernetes Namespace", () => {
  const violation = {
    group: 'servicebus.azure.com',
    kind: 'Namespace',
    namespace: 'shop',
    name: 'payments',
  };
  expect(readSubject(violation, '')).toEqual({
    namespace: 'shop',
    kind: '',
    name: '',
  });
});
