import type { ResourceInstance } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  instanceStatusOf,
  readableVersion,
  type LinkedInstance,
} from '@capstan-gitops/core';
import { objectPath } from '../../utils/apiPaths';
import { VERSIONED_LIFE_MS } from './ClusterReads';
import { stalenessOf } from './gaps';
import type { OperatorServices } from './Installs';

/** An instance with its conditions, which are read when asked for. */
export async function readInstance(
  tie: LinkedInstance,
  { operators, reads }: OperatorServices,
): Promise<ResourceInstance> {
  const { namespace, name, createdAt, notReady, resourceVersion } =
    tie.instance;
  const cluster = operators.cluster(tie.cluster);
  const stale = stalenessOf(
    (cluster?.instanceSources(tie.crd) ?? []).filter(
      source => (source.namespace ?? namespace) === namespace,
    ),
  );
  const { linkedBy } = tie;
  const known = {
    cluster: tie.cluster,
    namespace,
    name,
    createdAt,
    linkedBy,
    notReady,
  };
  const crd = cluster?.crds().get(tie.crd)?.crd;
  const version = crd && readableVersion(crd);
  if (!version) return { ...known, error: 'Its CRD is no longer served' };

  const apiVersion = `${crd.group}/${version}`;
  const read = {
    cluster: tie.cluster,
    path: objectPath({ apiVersion, plural: crd.plural }, tie.instance),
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
