import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  stringifyEntityRef,
  type CompoundEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { NotFoundError, ServiceUnavailableError } from '@backstage/errors';
import {
  ANNOTATION_CRD,
  ANNOTATION_OPERATOR,
  ANNOTATION_USES_CRDS,
  isCurrent,
  type InstancesResponse,
  type ResourceRow,
  type ResourcesResponse,
  type SchemaResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorCluster } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  byKeys,
  crdPath,
  matchesGroup,
  newestFirst,
  preferredVersion,
  schemaTreeOf,
  type LinkedInstance,
} from '@capstan-gitops/core';
import { VERSIONED_LIFE_MS } from './ClusterReads';
import { linkGaps, sourceGaps, usageGaps } from './gaps';
import { locateOperators, mirroredHealth } from './installs';
import { crdStaleness } from './OperatorNames';
import { readInstance } from './readInstance';
import type { OperatorServices } from './services';
import { ownInstances } from './Usage';

const MAX_INSTANCES = 50;

/** An entity that the caller may read, with its clusters and instances. */
export interface Subject {
  entityRef: string;
  clusters: OperatorCluster[];
  links: LinkedInstance[];
}

/** Whether a cluster has an operator's or an API's CRDs, or cannot be read and so may have them. */
function mayBeInstalledIn(entity: Entity, cluster: OperatorCluster): boolean {
  const { [ANNOTATION_OPERATOR]: id, [ANNOTATION_CRD]: crd } =
    entity.metadata.annotations ?? {};
  // The processor vouches for these annotations only on the kinds that it handles.
  if (!(id || crd) || !/^(component|api)$/i.test(entity.kind)) return false;
  return (
    cluster.sources('crds').some(source => !source.listed) ||
    (id
      ? [...cluster.crds().values()].some(it => it.operator.id === id)
      : cluster.crds().has(crd))
  );
}

const pathOf = ({ cluster, instance }: LinkedInstance) =>
  `${cluster} ${instance.namespace} ${instance.name}`;

const notReadyAmong = (links: LinkedInstance[]) =>
  links.filter(link => link.instance.notReady);

/** Rows in use come first. Among those, failing instances, and then degraded operators. */
const urgencyOf = (row: ResourceRow) =>
  4 * Math.sign(row.instances) +
  2 * Math.sign(row.notReady.length) +
  Math.sign(row.operatorDegradedIn.length);

export async function readSubject(
  services: OperatorServices,
  credentials: BackstageCredentials,
  name: CompoundEntityRef,
): Promise<Subject> {
  const { entities, workloads, operators, subscriptions } = services;
  const live = await entities.read(credentials, name);
  const tenancy = await services.tenantLookup.read();
  const { entity, placements } = live;
  const entityRef = stringifyEntityRef(entity);

  const { links, keys } = ownInstances(services, live, tenancy);
  subscriptions.subscribe('resources', { entityRef, keys });
  // A selector may find the component in a cluster that has not been read.
  const unsearched = workloads.unsearchedFor(entity);
  const own = new Set(
    [...placements.map(it => it.object), ...links].map(it => it.cluster),
  );
  // The catalog may remember instances in a cluster that has not been read.
  const mayBeUsed = (cluster: OperatorCluster) =>
    own.size === 0 &&
    entity.metadata.annotations?.[ANNOTATION_USES_CRDS] !== undefined &&
    !(cluster.hasSettled('crds') && cluster.hasSettled('instances'));
  const clusters = operators
    .clusters()
    .filter(
      it =>
        own.has(it.name) ||
        unsearched.some(source => source.cluster === it.name) ||
        mayBeInstalledIn(entity, it) ||
        mayBeUsed(it),
    );
  return { entityRef, clusters, links };
}

/** Answers the CRDs tab. */
export function listResources(
  services: OperatorServices,
  { entityRef, clusters, links }: Subject,
): ResourcesResponse {
  const { config, names } = services;
  const used = Map.groupBy(links, link => link.crd);
  const copies = Map.groupBy(
    clusters.flatMap(it => names.describe(it, it.crds().values())),
    crd => crd.name,
  );
  const degraded = degradedIn(services, clusters);
  const items = Array.from(copies, ([name, same]): ResourceRow => {
    const [{ kind, group, scope, version, operator, ...first }] = same;
    const isWatched = matchesGroup(config.operators.instances.groups, group);
    return {
      name,
      kind,
      group,
      scope,
      version,
      operator,
      entityRef: first.entityRef,
      instances: used.get(name)?.length ?? 0,
      instancesWatched: clusters.every(
        it => !it.crds().has(name) || (isWatched && showsInstances(it, name)),
      ),
      notReady: Array.from(
        Map.groupBy(notReadyAmong(used.get(name) ?? []), it => it.cluster),
        ([cluster, failing]) => ({ cluster, instances: failing.length }),
      ),
      operatorDegradedIn: same
        .filter(it => degraded.has(`${it.cluster} ${it.operator.id}`))
        .map(it => it.cluster),
      clusters: same.map(it => ({
        cluster: it.cluster,
        version: it.version,
        operator: it.operator,
        evidence: it.evidence,
        fault: it.fault,
        stale: it.stale,
      })),
    };
  }).sort(byKeys(row => [-urgencyOf(row), row.group, row.kind]));
  return {
    entityRef,
    clusters: clusters.map(it => it.name),
    items,
    sources: clusters.flatMap(it => it.sources('crds')),
    gaps: clusters.flatMap(it => usageGaps(it, config)),
  };
}

export async function readSchema(
  { reads }: OperatorServices,
  subject: Subject,
  name: string,
  choice: { cluster?: string; version?: string },
): Promise<SchemaResponse> {
  const clusters = subject.clusters.filter(
    it => (choice.cluster ?? it.name) === it.name,
  );
  const withCrd = clustersWith(name, clusters, subject).filter(it => {
    const { versions } = it.crds().get(name)!.crd;
    return !choice.version || versions.some(v => v.name === choice.version);
  });
  const cluster = withCrd.find(it => !crdStaleness(it)) ?? withCrd[0];
  if (!cluster)
    throw new NotFoundError(`${name} has no version ${choice.version}`);

  const { crd } = cluster.crds().get(name)!;
  const version = choice.version ?? preferredVersion(crd.versions);
  const read = await reads.object({
    cluster: cluster.name,
    path: crdPath(name),
    variant: `${crd.uid}/${crd.generation}/${version}`,
    lifeMs: VERSIONED_LIFE_MS,
    project: raw => schemaTreeOf(raw, version),
  });
  if (!read.ok)
    throw new ServiceUnavailableError(
      `The schema of ${name} cannot be read from ${cluster.name}. ${read.reason}`,
    );
  return {
    name,
    kind: crd.kind,
    cluster: cluster.name,
    version,
    versions: newestFirst(crd.versions),
    ...read.value,
  };
}

export async function listInstances(
  services: OperatorServices,
  subject: Subject,
  name: string,
  { offset = 0, limit = MAX_INSTANCES } = {},
): Promise<InstancesResponse> {
  const withCrd = clustersWith(name, subject.clusters, subject);
  const links = subject.links
    .filter(link => link.crd === name)
    .sort(byKeys(link => [!link.instance.notReady, pathOf(link)]));
  return {
    items: await Promise.all(
      links
        .slice(offset, offset + Math.min(limit, MAX_INSTANCES))
        .map(link => readInstance(link, services)),
    ),
    total: links.length,
    notReady: notReadyAmong(links).length,
    watched: withCrd.some(it => it.instanceSources(name).length > 0),
    gaps: subject.clusters.flatMap(it =>
      crdStaleness(it)
        ? sourceGaps('crds', it.sources('crds'))
        : [
            ...sourceGaps('instances', it.instanceSources(name)),
            ...linkGaps(it.name, services.operators.linkSources(it.name)),
          ],
    ),
  };
}

/** The degraded operators, each as `cluster operator`. */
function degradedIn(services: OperatorServices, clusters: OperatorCluster[]) {
  const found = [...locateOperators(services).values()].flatMap(everywhere =>
    everywhere
      .filter(it => clusters.includes(it.cluster))
      .filter(it => mirroredHealth(services, it, everywhere) === 'degraded'),
  );
  return new Set(found.map(it => `${it.cluster.name} ${it.operator.id}`));
}

function showsInstances(cluster: OperatorCluster, name: string) {
  const sources = cluster.instanceSources(name);
  return sources.length > 0 && sources.every(it => it.listed);
}

/** The clusters that have a CRD. Throws if none does. */
function clustersWith(
  name: string,
  clusters: OperatorCluster[],
  subject: Subject,
) {
  const withCrd = clusters.filter(it => it.crds().has(name));
  if (withCrd.length > 0) return withCrd;
  const failing = clusters
    .flatMap(it => it.sources('crds'))
    .find(source => !isCurrent(source));
  if (failing)
    throw new ServiceUnavailableError(
      `The CRDs of ${failing.cluster} cannot be read. ${failing.reason}`,
    );
  throw new NotFoundError(
    `No such cluster of ${subject.entityRef} has a CRD named ${name}`,
  );
}
