import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey, pathOf } from '../../kubernetes';
import { admitsNamespace, chooseClass } from '../evaluation/binding';
import { chooseDependency } from '../evaluation/dependencies';
import type { KnownRegistration } from './registrations';

function* linksInCluster(
  known: KnownRegistration[],
): Iterable<[string, ObjectRef[]]> {
  const classes = Map.groupBy(
    known.flatMap(({ object, namespacePolicy }) =>
      namespacePolicy ? { ...object, object, namespacePolicy } : [],
    ),
    ({ name }) => name,
  );
  const nodes = known.flatMap(({ object, frontendClass, dependsOn = [] }) => {
    if (frontendClass === undefined) return [];
    const { namespace } = object;
    const bound = chooseClass(object, classes.get(frontendClass) ?? []);
    const classId = bound && pathOf(bound);
    const isAccepted = !!bound && admitsNamespace(bound, namespace);
    return { object, namespace, dependsOn, bound, classId, isAccepted };
  });
  const byId = new Map(nodes.map(node => [pathOf(node.object), node]));
  const byName = Map.groupBy(nodes, ({ object }) => object.name);
  for (const node of nodes) {
    const dependencies = node.dependsOn.map(
      name => byId.get(name) ?? chooseDependency(node, byName.get(name) ?? []),
    );
    const targets = [node.bound, ...dependencies];
    yield [objectKey(node.object), targets.flatMap(it => it?.object ?? [])];
  }
}

/** Each MicroFrontend's class and dependencies, by the evaluation's own rules, whatever its phase. */
export function linksAmong(
  oldestFirst: KnownRegistration[],
): Map<string, ObjectRef[]> {
  const clusters = Map.groupBy(oldestFirst, ({ object }) => object.cluster);
  return new Map(
    [...clusters.values()].flatMap(known => [...linksInCluster(known)]),
  );
}
