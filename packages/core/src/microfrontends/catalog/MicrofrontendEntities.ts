import type { Entity } from '@backstage/catalog-model';
import {
  RESOURCE_TYPE_FRONTEND_CLASS,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../../collections';
import { byKeys, objectKey, pathOf } from '../../kubernetes';
import * as formats from '../../workloads/annotations/formats';
import type { ComponentIndex } from '../../workloads/components/ComponentIndex';
import { mergeTraits } from '../../workloads/components/mergeTraits';
import { deriveComponent } from '../../workloads/entities/derive';
import { clean, splitRef } from '../../workloads/names';
import type {
  NameKnowledge,
  NameAssignment,
} from '../../workloads/tenancy/owningTeam';
import { admitsNamespace, chooseClass } from '../evaluation/binding';
import { chooseDependency } from '../evaluation/dependencies';
import type { PolyfeaKindName } from '../resources/kinds';
import { readCandidate, type MicrofrontendCatalogSettings } from './candidates';
import { Attacher, type Attachment } from './Attacher';
import type { MicrofrontendFacts } from './facts';
import type { KnownRegistration } from './registrations';

const byAge = byKeys(({ createdAt, object }: KnownRegistration) => [
  createdAt,
  object.namespace,
  object.name,
  objectKey(object),
]);

function deriveClass(providers: Attachment[], owner: string): Entity {
  const [{ known, claim }] = providers;
  const traits = mergeTraits(providers.map(it => it.claim));
  const { description, tags, links, system } = traits;
  const title =
    traits.title ?? formats.line(200).parse(clean(known.title ?? '')).value;
  return {
    apiVersion: 'backstage.io/v1alpha1',
    kind: 'Resource',
    metadata: { ...splitRef(claim.entityRef), title, description, tags, links },
    spec: { type: RESOURCE_TYPE_FRONTEND_CLASS, owner, system },
  };
}

/**
 * A WebComponent follows its MicroFrontend. While that is missing or another
 * team's, it goes to a neighbour's entity, where its team can see it.
 */
function parentsAmong(all: KnownRegistration[], attachments: Attachment[]) {
  const placeOf = (it: ObjectRef) => `${it.cluster}/${it.namespace}`;
  const existing = new Set(all.map(it => objectKey(it.object)));
  const byKey = new Map(
    attachments.map(it => [objectKey(it.known.object), it]),
  );
  const byPlace = Map.groupBy(attachments, it => placeOf(it.known.object));
  return ({ object, microFrontend }: KnownRegistration) => {
    if (!microFrontend) return [];
    const key = objectKey({
      ...object,
      ...microFrontend,
      kind: 'MicroFrontend',
    });
    const parent = byKey.get(key);
    if (!parent && existing.has(key)) return [];
    return [parent, byPlace.get(placeOf(object))?.[0]].flatMap(
      it => it?.claim.entityRef ?? [],
    );
  };
}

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
function linksAmong(
  oldestFirst: KnownRegistration[],
): Map<string, ObjectRef[]> {
  const clusters = Map.groupBy(oldestFirst, ({ object }) => object.cluster);
  return new Map(
    [...clusters.values()].flatMap(known => [...linksInCluster(known)]),
  );
}

/** The entity that each registration belongs to, given the workloads. */
export class MicrofrontendEntities {
  readonly assignments: Map<string, NameAssignment>;
  readonly #byObject = new Map<string, Attachment>();
  readonly #byEntity: Map<string, Attachment[]>;
  readonly #owners = new Map<string, string | undefined>();
  readonly #links: Map<string, ObjectRef[]>;

  constructor(
    registrations: Iterable<KnownRegistration>,
    workloads: ComponentIndex,
    settings: MicrofrontendCatalogSettings,
    names: NameKnowledge,
  ) {
    const sorted = [...registrations].sort(byAge);
    const candidates = sorted.flatMap(
      known => readCandidate(known, workloads, settings, names) ?? [],
    );
    const attacher = new Attacher(
      candidates,
      workloads,
      settings.workloads,
      names,
    );
    const ofKind = (kind: PolyfeaKindName) =>
      candidates.filter(({ known }) => known.object.kind === kind);
    const microFrontends = attacher.attach(ofKind('MicroFrontend'));
    const classes = attacher.attach(ofKind('MicroFrontendClass'));
    const parentsOf = parentsAmong(sorted, microFrontends);
    const webComponents = attacher.attach(ofKind('WebComponent'), parentsOf);
    for (const it of [...classes, ...microFrontends, ...webComponents])
      this.#byObject.set(objectKey(it.known.object), it);
    this.#byEntity = Map.groupBy(
      this.#byObject.values(),
      ({ claim }) => claim.entityRef,
    );
    this.#links = linksAmong(sorted);
    this.assignments = attacher.assignments();
    for (const ref of this.#byEntity.keys())
      this.#owners.set(ref, names.owningTeamOf(ref)?.owner);
  }

  refs(): Iterable<string> {
    return this.#byEntity.keys();
  }

  /** Absent for what is ignored, and for a WebComponent with no annotation and nothing to follow. */
  entityRefOf(object: ObjectRef): string | undefined {
    return this.#byObject.get(objectKey(object))?.claim.entityRef;
  }

  /** The entity to provide unless Git or a workload does. */
  entity(entityRef: string): Entity | undefined {
    const providers = this.#byEntity
      .get(entityRef)
      ?.filter(it => it.isProvider);
    if (!providers?.length) return undefined;
    const { owner } = this.assignments.get(entityRef) ?? providers[0];
    const claims = providers.map(({ claim }) => claim);
    return entityRef.startsWith('resource:')
      ? deriveClass(providers, owner)
      : deriveComponent(claims, owner);
  }

  factsOf(entityRef: string): MicrofrontendFacts | undefined {
    const attachments = this.#byEntity.get(entityRef);
    return (
      attachments && {
        settledFor: this.#owners.get(entityRef),
        members: attachments.map(({ known: { object }, claim, tenant }) => ({
          object,
          tenant,
          dependsOn: sortedSet(
            (this.#links.get(objectKey(object)) ?? []).flatMap(
              target => this.entityRefOf(target) ?? [],
            ),
          ),
          problems: claim.problems.map(it => ({ ...it, entityRef })),
        })),
      }
    );
  }
}
