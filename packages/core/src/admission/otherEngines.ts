import { groupOf, type Fields } from '../kubernetes';

const POLICY_GROUPS = [
  'admissionregistration.k8s.io',
  'constraints.gatekeeper.sh',
  'mutations.gatekeeper.sh',
  'templates.gatekeeper.sh',
];

/** Whether an object is a policy of some admission engine, such as Kyverno or Gatekeeper. */
export function isAdmissionRule(object: Fields): boolean {
  const group = groupOf(object);
  return (
    POLICY_GROUPS.includes(group) ||
    (/Policy(Group)?$/.test(String(object.kind)) &&
      group !== 'networking.k8s.io')
  );
}
