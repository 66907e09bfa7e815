import {
  isCurrent,
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  byKeys,
  namedComponent,
  namespaceRefOf,
  objectKey,
  passedOn,
  readNamespace,
  readWorkload,
  withoutUndefined,
  workloadsComponent,
  type Declaration,
  type InstanceFacts,
  type MadeBy,
  type WorkloadsComponent,
} from '@capstan-gitops/core';
import type { CapstanConfig } from '../config/readCapstanConfig';
import type { GraphService } from '../graph/GraphService';
import type { LastKnown } from '../graph/types';
import type { InfrastructureIndexService } from '../infrastructure/InfrastructureIndexService';
import type { Composed } from '../infrastructure/types';
import { definitionApiRefOf } from '../operators/definitionApis';
import { marksOf, type Lineage, type MarkedWorkload } from './Lineage';

/** An instance that stands for its parts: a root, or a nested one that names another component. */
interface Head {
  instance: Composed;
  /** As the graph knows it. */
  object: ObjectRef;
  declaration: Declaration;
}

export interface DeclarationsOptions {
  config: CapstanConfig;
  graph: GraphService;
  infrastructure: InfrastructureIndexService;
  lineage: Lineage;
}

const oldestFirst = byKeys((it: MarkedWorkload) => [
  !it.named,
  it.createdAt,
  objectKey(it.object),
]);

/**
 * Works out what instances and their workloads take from each other. What was
 * last known stands wherever the other side cannot be found.
 */
export class Declarations {
  constructor(
    private readonly options: DeclarationsOptions,
    private readonly lastKnown: LastKnown = () => undefined,
  ) {}

  get #settings() {
    return this.options.config.workloads;
  }

  /** Nothing for a composite that has a claim: its annotations are a copy of the claim's. */
  ofInstance(instance: Composed): Declaration | undefined {
    if (instance.found.instance?.claim) return undefined;
    const object = this.#refOf(instance);
    const { madeBy, head, isPart } = this.#originOf(instance, object);
    const own = this.#ownOf(instance, madeBy);
    if (isPart && !(head && this.#isApart(instance, head))) {
      const [mark] = marksOf(instance);
      const last = this.lastKnown(object);
      // Without its root, it is not known whether the component that it names is another.
      if (!head && madeBy && last?.instance && !last.instance.partOf)
        return { ...own, instance: last.instance };
      return { ...own, instance: { ...own.instance!, partOf: mark } };
    }
    const goesWith = this.#goesWith({ instance, object, declaration: own });
    return goesWith
      ? { ...own, instance: { ...own.instance!, goesWith } }
      : own;
  }

  /** @param own - With what it has from its delivering object. */
  ofWorkload(object: ObjectRef, own: Declaration): Declaration {
    const { infrastructure, lineage } = this.options;
    const part =
      lineage.workloads.get(object) && infrastructure.workload(object);
    const madeBy = part && this.#originOf(part, object).madeBy;
    const instance = this.#factsOfWorkload(object);
    return { ...own, ...withoutUndefined({ madeBy, instance }) };
  }

  /** Whether an object names a maker that may be an instance, and is not found. */
  isOrphan(part: Composed): boolean {
    const { infrastructure } = this.options;
    const { cluster } = part.object;
    const top = infrastructure.ancestorsOf(part).at(-1) ?? part;
    return (
      this.#lacksMaker(top) ||
      (marksOf(top).length > 0 && !infrastructure.knowsInstanceKinds(cluster))
    );
  }

  #refOf({ object }: Composed): ObjectRef {
    return this.options.graph.refTo(object) ?? object;
  }

  /** For a kind of workload that is a kind of instance too. */
  #factsOfWorkload(object: ObjectRef): InstanceFacts | undefined {
    const { graph, infrastructure } = this.options;
    const group = graph.groupOf(object);
    if (!group?.includes('.')) return undefined;
    const instance = infrastructure.get({ ...object, group });
    if (instance?.found.instance) {
      const { api, partOf } = this.ofInstance(instance)?.instance ?? {};
      return withoutUndefined({
        group,
        isWorkload: true as const,
        api,
        partOf,
      });
    }
    const isNoInstance =
      infrastructure.knowsInstanceKinds(object.cluster) &&
      !infrastructure.instanceKindOf({ ...object, group });
    return isNoInstance ? undefined : this.lastKnown(object)?.instance;
  }

  #ownOf(instance: Composed, madeBy?: MadeBy): Declaration {
    const { config, graph, infrastructure } = this.options;
    const object = this.#refOf(instance);
    const { createdAt, annotations, labels } =
      instance.found.instance!.declaration;
    const own = { createdAt, annotations, labels, podLabels: {}, selector: {} };
    return withoutUndefined({
      ...graph.delivered(object, own, this.lastKnown),
      madeBy,
      instance: withoutUndefined({
        group: instance.object.group,
        isWorkload: object !== instance.object || undefined,
        api: definitionApiRefOf(infrastructure, config, instance.object),
        terasky: this.#teraSkyEntityOf(instance),
      }),
    });
  }

  #teraSkyEntityOf({ object, found }: Composed) {
    const { infrastructure } = this.options;
    const { terasky } = this.#settings;
    const kind = terasky.enabled && infrastructure.instanceKindOf(object);
    if (!kind) return undefined;
    const { provider } = kind;
    const definitions = infrastructure.definitions().get(provider);
    const definition = definitions?.get(kind.cluster, '', kind.definition);
    // The definition has just been deleted, and the entity follows after its grace.
    if (!definition) return this.lastKnown(object)?.instance?.terasky;
    const { uid, instance: reading } = found;
    return provider.teraSkyEntityOf?.(
      { object, uid, reading: reading!, kind, definition },
      terasky,
    );
  }

  /** Whether it names a claim, or a maker of a kind of instance, that the index lacks. */
  #lacksMaker(part: Composed): boolean {
    const { infrastructure } = this.options;
    const { cluster } = part.object;
    if (part.found.instance?.claim) return true;
    const isInstance = ({ group = '', kind = '' }) =>
      infrastructure.instanceKindOf({ cluster, group, kind }) !== undefined;
    const last = this.lastKnown(this.#refOf(part));
    const wasMadeBy = last?.madeBy?.foundBy ?? last?.instance?.partOf;
    return part.found.makers.some(
      it =>
        (isInstance(it) || it.uid === wasMadeBy) &&
        !infrastructure.instanceWithUid(cluster, it.uid),
    );
  }

  #originOf(
    part: Composed,
    object: ObjectRef,
  ): { isPart: boolean; head?: Head; madeBy?: MadeBy } {
    const chain = this.options.infrastructure.ancestorsOf(part);
    const [root, ...nested] = chain.toReversed();
    if (this.#lacksMaker(root ?? part)) {
      const { madeBy } = this.lastKnown(object) ?? {};
      const isKept = madeBy && marksOf(part).includes(madeBy.foundBy);
      return { isPart: true, madeBy: isKept ? madeBy : undefined };
    }
    if (!root) return { isPart: false };
    let head = this.#asHead(root);
    for (const it of nested)
      if (this.#isApart(it, head))
        head = this.#asHead(it, this.#madeBy(head, it.object, ''));
    const madeBy = this.#madeBy(head, object, chain[0].found.uid);
    if (part.found.instance || madeBy.entityRef || madeBy.ignored)
      return { isPart: true, head, madeBy };
    const entityRef = this.#namedByWorkloads(head);
    return {
      isPart: true,
      head,
      madeBy: entityRef ? { ...madeBy, entityRef } : madeBy,
    };
  }

  #asHead(instance: Composed, madeBy?: MadeBy): Head {
    const declaration = this.#ownOf(instance, madeBy);
    return { instance, object: this.#refOf(instance), declaration };
  }

  #madeBy(head: Head, { namespace }: ObjectRef, foundBy: string): MadeBy {
    const inheritance = this.#inheritanceOf(head.object);
    return {
      ...passedOn(head, inheritance, namespace, this.#settings),
      foundBy,
    };
  }

  /** Whether a nested instance names another component than its head's. */
  #isApart({ object, found }: Composed, head: Head): boolean {
    const { claim, declaration } = found.instance!;
    const named = !claim && namedComponent(object, declaration, this.#settings);
    return Boolean(named) && named !== this.#madeBy(head, object, '').entityRef;
  }

  #inheritanceOf(object: ObjectRef) {
    const { components } = this.options.graph;
    const namespace = namespaceRefOf(object);
    return components.declarationOf(namespace)
      ? components.inheritanceOf(object)
      : readNamespace(namespace, this.lastKnown(namespace), this.#settings);
  }

  /** Those that name a component come first. */
  *#workloadsOf(
    head: Head,
    isWanted: (it: MarkedWorkload) => unknown,
  ): Iterable<MarkedWorkload> {
    const { infrastructure, lineage } = this.options;
    const candidates = lineage
      .withNested(head.instance, it => !this.#isApart(it, head))
      .flatMap(maker =>
        lineage
          .claimantsOf(maker)
          .workloads.filter(isWanted)
          .map(it => ({ ...it, maker })),
      );
    for (const it of candidates.sort(oldestFirst))
      if (lineage.hasMade(it.maker, infrastructure.workload(it.object)))
        yield it;
  }

  /** The stored link, and whether its workload is merely not read now. */
  #lastLinkOf({ object }: Head) {
    const { graph } = this.options;
    const link = this.lastKnown(object)?.instance?.goesWith;
    const source = link && graph.sourceOf(link.object);
    const isUnread =
      source && !isCurrent(source) && !graph.workload(link.object);
    return { link, isUnread };
  }

  #namedByWorkloads(head: Head): string | undefined {
    const { link, isUnread } = this.#lastLinkOf(head);
    if (isUnread && link?.linkedBy === 'annotation') return link.entityRef;
    const [first] = this.#workloadsOf(head, it => it.named);
    return first?.named;
  }

  #goesWith(head: Head): WorkloadsComponent | undefined {
    const { graph } = this.options;
    const { link, isUnread } = this.#lastLinkOf(head);
    const own = this.#madeBy(head, head.object, '');
    if (own.entityRef || own.ignored) return undefined;
    if (isUnread) return link;
    let hasWorkloads = false;
    const runs = (it: MarkedWorkload) =>
      it.named ?? !isKind(it.object, 'Service');
    for (const { object } of this.#workloadsOf(head, runs)) {
      hasWorkloads = true;
      const { declaration } = graph.workload(object)!;
      const { claim } = readWorkload(
        object,
        { ...declaration, madeBy: this.#madeBy(head, object, '') },
        this.#inheritanceOf(object),
        this.#settings,
      );
      if (claim) return workloadsComponent(claim);
    }
    // Workloads are deleted before their instance is, which must not become a Resource meanwhile.
    const { adoption, terasky } = this.#settings;
    const isOn = {
      annotation: true,
      adoption: adoption.enabled,
      terasky: terasky.enabled,
    };
    return link && !hasWorkloads && isOn[link.linkedBy] ? link : undefined;
  }
}
