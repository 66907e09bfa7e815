import {
  nodesOf,
  type ObjectRef,
  type RetiredPart,
  type RetirementPlan,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { LeavingObject } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  groupOf,
  identityOf,
  objectKey,
  refOf,
  stringAt,
  stringMapAt,
  type Fields,
} from '@capstan-gitops/core';
import { isError, reviewResource } from '@capstan-gitops/core/forms';
import type { Caller } from '../access';
import type { ServedForm } from '../Forms';
import type { FormServices } from '../services';
import type { Stored } from '../stores/ResourceStore';
import { describeEntities } from './entities';
import { asExternalPart, partsOfTree } from './parts';
import type { Retiring } from './Remover';
import { visibleTrees } from './visibleTrees';

function leavingObject(object: Fields): LeavingObject {
  const { namespace, name } = identityOf(object);
  return {
    group: groupOf(object),
    kind: stringAt(object, 'kind') ?? '',
    namespace,
    name,
    labels: stringMapAt(object, 'metadata', 'labels'),
    annotations: stringMapAt(object, 'metadata', 'annotations'),
  };
}

/** A resource with its Katalog's children, unless the Katalog refuses it now. */
export function withChildren(
  { config }: FormServices,
  { target }: ServedForm,
  found: Stored,
): Retiring & { isRefused: boolean } {
  const { children, violations } = reviewResource(target, found.resource, {
    annotationPrefix: config.workloads.annotationPrefix,
    now: new Date(),
    instances: [],
  });
  const objects = [found.resource, ...children.map(it => it.object)];
  return {
    found,
    objects: objects.map(leavingObject),
    isRefused: target.isFromKatalog && violations.some(isError),
  };
}

/** A placement names the usual kinds without their group. */
const placeOf = ({ cluster, namespace, kind, name }: ObjectRef) =>
  objectKey({ cluster, namespace, kind, name });

type Consequences = Pick<
  RetirementPlan,
  | 'parts'
  | 'entities'
  | 'dependents'
  | 'hiddenDependents'
  | 'unknowns'
  | 'warnings'
>;

/** What goes with a resource, in the clusters and in the catalog. */
export async function consequencesOf(
  services: FormServices,
  caller: Caller,
  { settings }: ServedForm,
  { found, objects, isRefused }: ReturnType<typeof withChildren>,
): Promise<Consequences> {
  const { componentAnnotations, graph, infrastructure, mirror } = services;
  const [own, ...children] = objects;
  // A form that names no cluster may deliver to any.
  const clusters = settings.cluster
    ? [settings.cluster]
    : mirror.clusters().map(it => it.name);
  const inClusters = (it: LeavingObject) =>
    clusters.map(cluster => refOf({ ...it, cluster }));
  const places = inClusters(own);
  const trees = await visibleTrees(services, caller, found, places);
  const ofTrees = trees.map(it => partsOfTree(infrastructure, it.tree));

  const isInstance = places.some(it => infrastructure.instanceKindOf(it));
  const named = ({ kind, namespace, name }: LeavingObject) => ({
    kind,
    namespace,
    name,
  });
  const parts: RetiredPart[] = [
    ...children.map(it => ({ ...named(it), fate: 'deleted' as const })),
    ...ofTrees.flatMap(it => it.parts),
    ...(isInstance
      ? []
      : asExternalPart(infrastructure, found.resource, named(own))),
  ];
  const unknowns = ofTrees.flatMap(it => it.unknowns);
  // One cluster's tree says nothing of another's.
  const unseen = places
    .filter(({ cluster }) => !trees.some(it => it.tree.cluster === cluster))
    .map(it => it.cluster);
  if (isRefused)
    unknowns.push(
      'Its Katalog refuses it as it is now, so its children are not known.',
    );
  else if (isInstance && unseen.length > 0)
    unknowns.push(
      `What it has made in ${unseen.join(' or ')} is not known: it has not got there, or cannot be read there, or you may not see it.`,
    );
  else if (!isInstance && parts.length === 0)
    unknowns.push('What an operator has made for it is not known.');

  const going = [
    ...objects.flatMap(inClusters),
    ...trees.flatMap(it =>
      nodesOf(it.tree)
        .filter(node => !node.absence)
        .map(refOf),
    ),
  ];
  const keys = new Set(going.map(placeOf));
  const isGoing = (object: ObjectRef) => {
    const maker = graph.workload(object)?.controller;
    return (
      keys.has(placeOf(object)) ||
      (maker !== undefined &&
        maker.group === own.group &&
        keys.has(placeOf({ ...object, ...maker })))
    );
  };
  const { rows } = await services.ownership.read();
  const entityRefs = [
    ...trees.map(it => it.entityRef),
    ...going.flatMap(it =>
      (rows.get(objectKey(graph.refTo(it) ?? it))?.entities ?? []).map(
        ({ ref }) => ref,
      ),
    ),
  ];
  // An operator's workloads are linked to it by nothing but the component's name.
  const component = componentAnnotations.namedComponentOf(found.resource);
  const isWhole =
    unknowns.length === 0 && parts.every(it => it.fate !== 'unknown');
  return {
    parts,
    ...(await describeEntities(
      services,
      caller,
      entityRefs.length === 0 && component ? [component] : entityRefs,
      isGoing,
      isWhole,
    )),
    unknowns,
    warnings: ofTrees.flatMap(it => it.warnings),
  };
}
