import type { Attributes, Rule } from '../../kubernetes/capstanRoles';
import type { KubeObject } from '../../kubernetes/objects';
import type { ObjectStore } from './ObjectStore';

interface Binding {
  metadata: { namespace?: string };
  roleRef: { kind: string; name: string };
  subjects?: { namespace?: string; name: string }[];
}

const covers = (values: string[] | undefined, value: string) =>
  Boolean(values?.includes(value) || values?.includes('*'));

/** An aggregated role has the rules that the controller manager would give it. */
function rulesOf(store: ObjectStore, role: KubeObject): Rule[] {
  const { clusterRoleSelectors } = (role.aggregationRule ?? {}) as {
    clusterRoleSelectors?: { matchLabels: Record<string, string> }[];
  };
  const sources = clusterRoleSelectors?.flatMap(({ matchLabels }) =>
    store
      .ofKind('ClusterRole')
      .filter(({ metadata }) =>
        Object.entries(matchLabels).every(
          ([key, value]) => metadata.labels?.[key] === value,
        ),
      ),
  );
  return (sources ?? [role]).flatMap(it => (it.rules ?? []) as Rule[]);
}

/** Whether the stored roles let a ServiceAccount do this. */
export function isAllowed(
  store: ObjectStore,
  user: string,
  { verb, group = '', resource, subresource, namespace }: Attributes,
): boolean {
  const bindings = [
    ...store.ofKind('ClusterRoleBinding'),
    ...store
      .ofKind('RoleBinding')
      .filter(it => it.metadata.namespace === namespace),
  ] as unknown as Binding[];
  return bindings
    .filter(({ subjects }) =>
      subjects?.some(
        it => `system:serviceaccount:${it.namespace}:${it.name}` === user,
      ),
    )
    .flatMap(({ roleRef: { kind, name } }) => {
      const role = store.get({
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind,
        metadata: { name, namespace: kind === 'Role' ? namespace : undefined },
      });
      return role ? rulesOf(store, role) : [];
    })
    .some(
      rule =>
        covers(rule.verbs, verb) &&
        covers(rule.apiGroups, group) &&
        covers(
          rule.resources,
          subresource ? `${resource}/${subresource}` : resource,
        ),
    );
}
