import {
  stalenessOf,
  type ResourceInstance,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  instanceStatusOf,
  readableVersion,
  type LinkedInstance,
} from '@capstan-gitops/core';
import { objectPath } from '../../utils/apiPaths';
import { VERSIONED_LIFE_MS } from './ClusterReads';
import type { OperatorServices } from './services';

/** An instance with its conditions, which are read when asked for. */
export async function readInstance(
  link: LinkedInstance,
  { operators, reads }: OperatorServices,
): Promise<ResourceInstance> {
  const { namespace, name, createdAt, notReady, resourceVersion } =
    link.instance;
  const cluster = operators.cluster(link.cluster);
  const stale = stalenessOf(
    (cluster?.instanceSources(link.crd) ?? []).filter(
      source => (source.namespace ?? namespace) === namespace,
    ),
  );
  const place = { cluster: link.cluster, namespace, name };
  const known = { ...place, createdAt, linkedBy: link.linkedBy, notReady };
  const crd = cluster?.crds().get(link.crd)?.crd;
  const version = crd && readableVersion(crd);
  if (!version) return { ...known, error: 'Its CRD is no longer served' };

  const apiVersion = `${crd.group}/${version}`;
  const read = {
    cluster: link.cluster,
    path: objectPath({ apiVersion, plural: crd.plural }, link.instance),
    variant: resourceVersion,
    lifeMs: VERSIONED_LIFE_MS,
    project: instanceStatusOf,
  };
  // Asking a cluster that is down would hold up the answer about the others.
  const status = stale ? reads.cached(read) : await reads.object(read);
  return status?.ok
    ? { ...known, ...status.value, stale }
    : { ...known, error: status?.reason ?? stale?.reason, stale };
}
