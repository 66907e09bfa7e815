import type { Fields } from '@capstan-gitops/core';
import { createHash } from 'node:crypto';
import type { Right } from './features';

const RBAC = 'rbac.authorization.k8s.io';

export interface Rule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

const groupsOf = <T>(items: T[], key: (item: T) => unknown) => [
  ...Map.groupBy(items, item => JSON.stringify(key(item))).values(),
];

/** Rules that grant exactly these rights of one scope. */
export function rulesOf(rights: Right[]): Rule[] {
  const byResource = groupsOf(rights, it => [it.group, it.resource, it.name]);
  const verbsOf = (same: Right[]) => [...new Set(same.map(it => it.verb))];
  return groupsOf(byResource, same => [
    same[0].group,
    same[0].name,
    verbsOf(same),
  ]).map(alike => {
    const { group, name } = alike[0][0];
    return {
      apiGroups: [group],
      resources: alike.map(([{ resource }]) => resource),
      ...(name !== undefined && { resourceNames: [name] }),
      verbs: verbsOf(alike[0]),
    };
  });
}

function subjectOf(user: string): Fields {
  const [, namespace, name] =
    /^system:serviceaccount:([^:]+):([^:]+)$/.exec(user) ?? [];
  return name
    ? { kind: 'ServiceAccount', name, namespace }
    : { apiGroup: RBAC, kind: 'User', name: user };
}

/** Roles with the missing rights, bound to the user if the cluster names one. */
export function remedyFor(missing: Right[], user?: string): Fields[] {
  return groupsOf(missing, it => it.namespace ?? null).flatMap(rights => {
    const { namespace } = rights[0];
    const kind = namespace ? 'Role' : 'ClusterRole';
    const rules = rulesOf(rights);
    // Under a fixed name, applying a later remedy would withdraw an earlier one.
    const digest = createHash('sha256').update(JSON.stringify([user, rules]));
    const name = `capstan-${digest.digest('hex').slice(0, 8)}`;
    const apiVersion = `${RBAC}/v1`;
    const metadata = { name, ...(namespace && { namespace }) };
    const role = { apiVersion, kind, metadata, rules };
    if (!user) return [role];
    const binding = {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC, kind, name },
      subjects: [subjectOf(user)],
    };
    return [role, binding];
  });
}
