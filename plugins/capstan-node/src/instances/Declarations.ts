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
import type { CompositionFunctions } from './CompositionFunctions';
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
  functions: CompositionFunctions;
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

  #refOf({ object }: Composed): ObjectRef {
    return this.options.graph.refTo(object) ?? object;
  }

  /** For a kind of workload that is a kind of instance too. */
  #factsOfWorkload(object: ObjectRef): InstanceFacts | undefined {
    const { graph, infrastructure } = this.options;
    const group = graph.groupOf(object);
    if (!group?.includes('.')) return undefined;
    const ref = { ...object, group };
    const isDefined = infrastructure.instanceKindOf(ref) !== undefined;
    const instance = isDefined ? infrastructure.get(ref) : undefined;
    if (instance?.found.instance) {
      const { partOf } = this.ofInstance(instance)?.instance ?? {};
      return withoutUndefined({
        group,
        isWorkload: true as const,
        partOf,
      });
    }
    const isNoInstance =
      !isDefined && infrastructure.knowsInstanceKinds(object.cluster);
    return isNoInstance ? undefined : this.lastKnown(object)?.instance;
  }

  #ownOf(instance: Composed, madeBy?: MadeBy): Declaration {
    const { graph } = this.options;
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
        terasky: this.#teraSkyEntityOf(instance),
      }),
    });
  }

  #teraSkyEntityOf({ object, found }: Composed) {
    const { config, infrastructure } = this.options;
    const { terasky } = this.#settings;
    const kind = terasky.enabled && infrastructure.instanceKindOf(object);
    if (!kind) return undefined;
    const { provider } = kind;
    const definitions = infrastructure.definitions().get(provider);
    const definition = definitions?.get(kind.cluster, '', kind.definition);
    const last = this.lastKnown(object)?.instance?.terasky;
    // The definition has just been deleted, and the entity follows after its grace.
    if (!definition) return last;
    const { uid, instance: reading } = found;
    const functions =
      this.options.functions.of(kind, reading!.composition) ??
      last?.functions ??
      [];
    const entity = provider.teraSkyEntityOf?.(
      { object, uid, reading: reading!, kind, definition, functions },
      terasky,
    );
    if (!entity) return undefined;
    const api = definitionApiRefOf(infrastructure, config, object);
    return { ...entity, functions, ...(api && { api }) };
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
    // A nested instance that its maker has dropped can take minutes to be deleted.
    if (part.found.instance && marksOf(part).includes(wasMadeBy ?? ''))
      return true;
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

  /** The workloads that may decide an instance's entity. Those that name a component come first. */
  *#workloadsOf(
    head: Head,
    isWanted: (it: MarkedWorkload) => unknown,
  ): Iterable<MarkedWorkload> {
    const { infrastructure, lineage } = this.options;
    const all = lineage
      .withNested(head.instance, it => !this.#isApart(it, head))
      .flatMap(maker =>
        lineage.claimantsOf(maker).workloads.map(it => ({ ...it, maker })),
      );
    const wanted = all.filter(isWanted);
    if (wanted.length === 0) return;
    const isConfirmed = (it: (typeof all)[number]) =>
      lineage.hasMade(it.maker, infrastructure.workload(it.object));
    const places = Map.groupBy(all, it => it.object.namespace);
    // None of several teams may draw the instance, or the others' workloads, to its component.
    const isShared =
      places.size > 1 &&
      this.#hasSeveralTeams(
        head,
        [...places.values()].flatMap(it => it.find(isConfirmed)?.object ?? []),
      );
    for (const it of wanted.sort(oldestFirst)) {
      const isBeside = it.object.namespace === head.object.namespace;
      if ((isBeside || !isShared) && isConfirmed(it)) yield it;
    }
  }

  #hasSeveralTeams(head: Head, workloads: ObjectRef[]): boolean {
    const teams = workloads.map(
      it =>
        this.#inheritanceOf(it).traits.owner ??
        this.#madeBy(head, it, '').traits.owner ??
        (head.object.namespace || it.namespace),
    );
    return new Set(teams).size > 1;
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
