import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';

/** A key that is unique to an object across all clusters. */
export function refKey({
  cluster,
  namespace,
  kind,
  group,
  name,
}: ObjectRef): string {
  return JSON.stringify([cluster, namespace, kind, group, name]);
}

/** "Service", or "Service.serving.knative.dev" where two kinds have one name. */
export function kindLabel({ kind, group }: ObjectRef): string {
  return group ? `${kind}.${group}` : kind;
}
