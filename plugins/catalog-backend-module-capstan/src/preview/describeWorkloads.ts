import type { Entity } from '@backstage/catalog-model';
import { isKind } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { GraphService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  isProvidedByCapstan,
  admitClaims,
  byKeys,
  explainName,
  explainOwner,
  getOrCreate,
  ignorerOf,
  isOfWorkload,
  objectKey,
  ownerOf,
  type IndexedWorkload,
  type TenantIndex,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import type { LeftOutWorkload, Preview, PreviewedComponent } from './types';

/** The catalog after the writer has run, and what it was planned from. */
export interface Outcome {
  /** Registered ones too. */
  entities: Map<string, Entity>;
  graph: GraphService;
  index: TenantIndex;
  settings: WorkloadSettings;
}

const FOUND = 'It finds these workloads by its id or label selector.';

function componentOf(
  entityRef: string,
  entity: Entity,
  { index, settings }: Outcome,
): PreviewedComponent | undefined {
  const owner = ownerOf(entity);
  const admitted = admitClaims(index.claimsOn(entityRef), settings, owner);
  const all = [...admitted.claims, ...admitted.guests];
  if (all.length === 0) return undefined;
  // An annotation names the component even if an adopted workload is older.
  const namer =
    all.find(
      it =>
        it.linkedBy === 'annotation' &&
        !it.guest &&
        !it.namedBy &&
        it.origins?.component?.on !== 'delivery',
    ) ??
    all.find(it => it.linkedBy === 'annotation' && !it.guest) ??
    all.find(it => !it.follows) ??
    all[0];
  const location =
    entity.metadata.annotations?.['backstage.io/managed-by-location'];
  const ownerReason = location?.startsWith('url:')
    ? 'The owner comes from its catalog-info file.'
    : owner && explainOwner(admitted.claims, owner);
  const isCreated = isProvidedByCapstan(entity);
  return {
    entityRef,
    outcome: isCreated ? 'created' : 'joined',
    nameReason: explainName(namer),
    ownerReason: isCreated ? ownerReason : undefined,
    instances: all.flatMap(({ object, instance, guest }) =>
      instance ? { ...object, group: instance.group, guest } : [],
    ),
    workloads: all.filter(isOfWorkload).map(({ object, linkedBy, guest }) => ({
      ...object,
      linkedBy,
      guest,
    })),
  };
}

function whyLeftOut(
  workload: IndexedWorkload,
  { graph: { components }, index, settings }: Outcome,
): Omit<LeftOutWorkload, 'object'> {
  const refused = (reason: string) => ({ isRefused: true, reason });
  const leftOut = (reason: string) => ({ isRefused: false, reason });
  const { object, declaration, ignored, problems } = workload;
  const prefix = settings.annotationPrefix;
  const asked = index.claimBy(object) ?? components.claimBy(object);
  if (asked?.follows)
    return refused('The workload that it goes with is refused.');
  if (asked) {
    const admission = admitClaims(index.claimsOn(asked.entityRef), settings);
    const fault = admission.problems.find(
      it => objectKey(it.object) === objectKey(object),
    );
    return refused(
      fault?.message ??
        `It asks for ${asked.entityRef}, which it may not join.`,
    );
  }
  if (declaration.primaryOf)
    return leftOut(
      `It is a rollout controller's copy of ${declaration.primaryOf}.`,
    );
  const inheritance = components.inheritanceOf(object);
  if (ignored) {
    const by = ignorerOf(workload, inheritance, settings)?.object ?? object;
    const who = by === object ? 'It' : `Its ${by.kind} ${by.name}`;
    return leftOut(`${who} has ${prefix}/ignore.`);
  }
  const rejected = problems.find(
    it =>
      it.type === 'rejected' &&
      [undefined, `${prefix}/component`].includes(it.annotation),
  );
  if (rejected) return refused(`It has no usable name. ${rejected.message}`);
  if (declaration.madeBy?.hasEntity)
    return leftOut(
      `It is a part of an instance that has no ${prefix}/component.`,
    );
  if (inheritance.ignored)
    return leftOut(`Its Namespace has ${prefix}/ignore.`);
  if (!settings.adoption.enabled)
    return leftOut(
      isOfWorkload(declaration)
        ? `It has no ${prefix}/component, and adoption is off.`
        : `It has no annotation such as ${prefix}/owner, and adoption is off.`,
    );
  if (inheritance.exclusion && !object.namespace)
    return leftOut('Adoption is limited to namespaces, and it is in none.');
  if (inheritance.exclusion === 'excluded')
    return leftOut('Adoption excludes its namespace.');
  if (inheritance.exclusion)
    return leftOut('Its namespace is not among those that adoption includes.');
  return leftOut(
    isKind(object, 'Service')
      ? "It is a Service that selects no component's pods, or those of several."
      : 'It opts out of the catalog, or is part of something that does.',
  );
}

/** Says of every workload and instance which entity it is part of and why, or why of none. */
export function describeWorkloads(
  outcome: Outcome,
): Pick<Preview, 'components' | 'resources' | 'leftOut'> {
  const components = new Map<string, PreviewedComponent>();
  for (const [ref, entity] of outcome.entities) {
    const component = componentOf(ref, entity, outcome);
    if (component) components.set(ref, component);
  }
  const placed = new Set(
    [...components.values()].flatMap(it =>
      [...it.workloads, ...it.instances].map(objectKey),
    ),
  );
  const leftOut: LeftOutWorkload[] = [];
  const all = [...outcome.graph.components.namespaces()].flatMap(it =>
    it.readOnce(),
  );
  for (const workload of all) {
    const { object, declaration } = workload;
    if (placed.has(objectKey(object))) continue;
    if (!isOfWorkload(declaration)) {
      const why = whyLeftOut(workload, outcome);
      if (!declaration.instance?.partOf)
        leftOut.push({ object, ...why, isInstance: true });
      continue;
    }
    const entityRef = outcome.index.foundBy(object);
    if (!entityRef) {
      leftOut.push({ object, ...whyLeftOut(workload, outcome) });
      continue;
    }
    getOrCreate(components, entityRef, (): PreviewedComponent => ({
      entityRef,
      outcome: 'joined',
      nameReason: FOUND,
      workloads: [],
      instances: [],
    })).workloads.push({ ...object, linkedBy: 'selector' });
  }
  const sorted = [...components.values()].sort(byKeys(it => [it.entityRef]));
  return {
    components: sorted.filter(it => it.entityRef.startsWith('component:')),
    resources: sorted.filter(it => it.entityRef.startsWith('resource:')),
    leftOut: leftOut.sort(byKeys(it => [objectKey(it.object)])),
  };
}
