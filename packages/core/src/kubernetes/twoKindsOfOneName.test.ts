import { readSubject } from '../policy/subjects';
import { applicationKind, confirmedApplication } from '../providers/argocd';
import { workloadKinds } from '../providers/workloadKinds';
import { trackingApplication } from '../workloads';
import { withGroup } from './builtInKinds';
import { qualifiedKind } from './objectRef';

const PLACE = { cluster: 'prod', namespace: 'shop', name: 'cart' };

describe.each([
  ['Service', '', 'serving.knative.dev'],
  ['Service', 'serving.knative.dev', ''],
  ['StatefulSet', 'apps', 'apps.kruise.io'],
  ['StatefulSet', 'apps.kruise.io', 'apps'],
])(
  'an Application that deploys a %s of the group "%s"',
  (kind, group, otherGroup) => {
    const deployed = { ...PLACE, kind, group };
    const other = { ...PLACE, kind, group: otherGroup };

    it('is not named by a tracking id that was copied to its namesake', () => {
      const annotations = {
        'argocd.argoproj.io/tracking-id': `store:${group}/${kind}:shop/cart`,
      };
      expect(trackingApplication({ annotations }, deployed)).toBe('store');
      expect(trackingApplication({ annotations }, other)).toBeUndefined();
    });

    it('does not confirm the label of its namesake', () => {
      const application = applicationKind.project({
        status: { resources: [{ ...deployed, group: group || undefined }] },
      });
      const held = { cluster: 'prod', application };
      const mark = { name: 'store', by: 'label' };
      expect(confirmedApplication(deployed, mark, [held])).toBe(held);
      expect(confirmedApplication(other, mark, [held])).toBeUndefined();
    });
  },
);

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

it.each([
  [['Worker.a.io'], ['Worker']],
  [['Job.batch.volcano.sh'], ['Job']],
  [
    ['Worker.a.io', 'Worker.b.io'],
    ['Worker.a.io', 'Worker.b.io'],
  ],
  [
    ['Job.batch', 'Job.batch.volcano.sh'],
    ['Job', 'Job.batch.volcano.sh'],
  ],
  [
    ['Service.a.io', 'Namespace.a.io'],
    ['Service.a.io', 'Namespace.a.io'],
  ],
])('keys the extra kinds %j as %j, in either order', (names, keys) => {
  const extraKinds = names.map(name => {
    const [kind, ...group] = name.split('.');
    return { kind, group: group.join('.') };
  });
  const keysIn = kinds =>
    workloadKinds({ extraKinds: kinds })
      .slice(-kinds.length)
      .map(({ refKind, group }) => {
        expect(withGroup(refKind, { extraKinds: kinds }).group).toBe(group);
        return qualifiedKind(refKind);
      });
  expect(keysIn(extraKinds)).toEqual(keys);
  expect(keysIn(extraKinds.toReversed())).toEqual(keys.toReversed());
});
