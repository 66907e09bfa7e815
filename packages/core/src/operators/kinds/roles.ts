import { sortedSet } from '../../collections';
import {
  identityOf,
  kindNamed,
  labelAt,
  listAt,
  stringAt,
  stringsAt,
  type KindSpec,
  type KubeObject,
} from '../../kubernetes';
import { helmReleaseOf } from '../../workloads/runtime';

/** A Role, or without a namespace a ClusterRole, that can change custom resources. */
export type WriterRole = NonNullable<ReturnType<typeof roleOf>>;

/** A RoleBinding, or without a namespace a ClusterRoleBinding, of ServiceAccounts. */
export type AccountBinding = NonNullable<ReturnType<typeof bindingOf>>;

const WRITE_VERBS = ['update', 'patch', '*'];
/** Operators add their kinds to these, for their users. */
const USER_ROLES = ['admin', 'edit', 'view', 'cluster-admin'];

function roleOf(raw: unknown) {
  const identity = identityOf(raw);
  const isForUsers = USER_ROLES.some(
    name =>
      (identity.name === name && !identity.namespace) ||
      labelAt(raw, `rbac.authorization.k8s.io/aggregate-to-${name}`) === 'true',
  );
  const writes = listAt(raw, 'rules')
    .filter(rule => stringsAt(rule, 'verbs').some(v => WRITE_VERBS.includes(v)))
    .map(rule => ({
      // Only the groups of CRDs must have a dot.
      groups: stringsAt(rule, 'apiGroups').filter(group => group.includes('.')),
      resources: stringsAt(rule, 'resources'),
    }))
    .filter(({ groups }) => groups.length > 0);
  return isForUsers || writes.length === 0
    ? undefined
    : { ...identity, writes };
}

function bindingOf(raw: unknown) {
  const identity = identityOf(raw);
  const name = stringAt(raw, 'roleRef', 'name');
  const isLocal = stringAt(raw, 'roleRef', 'kind') === 'Role';
  const accounts = listAt(raw, 'subjects')
    .filter(subject => stringAt(subject, 'kind') === 'ServiceAccount')
    .map(subject => {
      const namespace = stringAt(subject, 'namespace') ?? identity.namespace;
      return `${namespace}/${stringAt(subject, 'name')}`;
    });
  if (!name || accounts.length === 0) return undefined;
  if (!isLocal && USER_ROLES.includes(name)) return undefined;
  return {
    ...identity,
    /** `namespace/name`, or the bare name of a ClusterRole. */
    role: isLocal ? `${identity.namespace}/${name}` : name,
    /** Each as `namespace/name`. */
    accounts: sortedSet(accounts),
    /** What its labels and Helm release call the product that it came with. */
    productNames: [
      labelAt(raw, 'app.kubernetes.io/name'),
      labelAt(raw, 'app.kubernetes.io/part-of'),
      helmReleaseOf(raw)?.split('/')[1],
    ].flatMap(it => it ?? []),
  };
}

function rbacKinds<T extends KubeObject>(
  name: string,
  project: KindSpec<T>['project'],
): KindSpec<T>[] {
  return [`Cluster${name}`, name].map(kind => ({
    ...kindNamed('rbac.authorization.k8s.io', kind, 'v1'),
    namespaced: kind === name,

    discretionary: true,
    project,
  }));
}

export const roleKinds = rbacKinds('Role', roleOf);

export const bindingKinds = rbacKinds('RoleBinding', bindingOf);
