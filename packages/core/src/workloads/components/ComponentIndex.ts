import {
  isKind,
  type ObjectRef,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { newHeapMap, type GroupedMap, type NewMap } from '../../collections';
import {
  equalTo,
  matchesSelector,
  namespaceKey,
  namespaceRefOf,
  objectKey,
  type StringMap,
} from '../../kubernetes';
import { readNamespace, type Inheritance } from '../annotations/readNamespace';
import { targetOrSelf } from '../declaration';
import { isOfWorkload, type Claim, type Declaration } from '../model';
import type { WorkloadSettings } from '../settings';
import {
  NamespaceIndex,
  type IndexedWorkload,
  type NamespaceMaps,
} from './NamespaceIndex';
import { byAge } from './precedence';

export interface IndexObserver {
  /** Called after each `set`, with the declaration that was replaced. */
  onSet(object: ObjectRef, previous: Declaration | undefined): void;
  onClaimsChange(entityRef: string): void;
}

/**
 * Groups workloads and instances by the component that they ask for, which may be another
 * team's. A change costs work in proportion to what it touches.
 */
export class ComponentIndex {
  readonly #namespaces = new Map<string, NamespaceIndex>();
  readonly #dirty = new Set<NamespaceIndex>();
  readonly #maps: NamespaceMaps;
  /** By entity ref. */
  readonly #claims: GroupedMap<Claim>;
  readonly #observers = new Set<IndexObserver>();
  protected changedRefs = new Set<string>();
  protected setCount = 0;

  constructor(
    protected readonly settings: WorkloadSettings,
    readonly newMap: NewMap = newHeapMap,
  ) {
    this.#maps = { workloads: newMap(), adopted: newMap() };
    this.#claims = newMap();
  }

  /** Changes with every `set`. */
  get revision(): number {
    return this.setCount;
  }

  /**
   * Records a workload, an instance or a Namespace; without a declaration, that it is gone.
   *
   * @param twin - The object's namespace in another index, to share memory with.
   */
  set(
    object: ObjectRef,
    declaration: Declaration | undefined,
    twin?: NamespaceIndex,
  ): void {
    this.setCount++;
    const key = namespaceKey(object);
    const namespace =
      this.#namespaces.get(key) ??
      new NamespaceIndex(namespaceRefOf(object), this.settings, this.#maps);
    this.#namespaces.set(key, namespace);
    this.#dirty.add(namespace);
    const previous = this.declarationOf(object);
    namespace.set(object, declaration, twin);
    for (const observer of this.#observers) observer.onSet(object, previous);
  }

  /** Returns the function that unsubscribes. */
  observe(observer: IndexObserver): () => void {
    this.#observers.add(observer);
    return () => void this.#observers.delete(observer);
  }

  /** The refs of the components that may have changed since the last call. */
  takeChangedRefs(): Set<string> {
    this.settle();
    const refs = this.changedRefs;
    this.changedRefs = new Set();
    return refs;
  }

  entityRefs(): string[] {
    this.settle();
    return [...this.#claims.groups()];
  }

  /** All workloads' claims on a component, oldest first, before admission. */
  claimsOn(entityRef: string): Claim[] {
    return this.claimsAskingFor(entityRef).filter(isOfWorkload);
  }

  /** The claims that ask for a name, instances' too, oldest first, whichever name they are given. */
  claimsAskingFor(entityRef: string): Claim[] {
    this.settle();
    return [...this.#claims.group(entityRef).values()].sort(byAge);
  }

  claimBy(object: ObjectRef): Claim | undefined {
    this.settle();
    return this.namespaceOf(object)?.claimBy(object);
  }

  /** The component that a workload is part of. */
  entityRefOf(object: ObjectRef): string | undefined {
    return this.claimBy(object)?.entityRef;
  }

  /** The claims of the workloads whose pods a Service selects, oldest first. */
  claimsSelectedBy(service: ObjectRef, selector: StringMap): Claim[] {
    if (Object.keys(selector).length === 0) return [];
    const wanted = equalTo(selector);
    return [...(this.namespaceOf(service)?.workloads() ?? [])]
      .filter(
        ({ object, declaration }) =>
          !isKind(object, 'Service') &&
          // A workload that borrows its pod template has only its selector.
          matchesSelector(wanted, {
            ...declaration.selector,
            ...declaration.podLabels,
          }),
      )
      .flatMap(it => this.claimBy(targetOrSelf(it)) ?? [])
      .sort(byAge);
  }

  namespaces(): Iterable<NamespaceIndex> {
    return this.#namespaces.values();
  }

  namespaceOf(object: ObjectRef): NamespaceIndex | undefined {
    return this.#namespaces.get(namespaceKey(object));
  }

  /** What an object's Namespace passes on to it. */
  inheritanceOf(object: ObjectRef): Inheritance {
    return (
      this.namespaceOf(object)?.inheritance ??
      readNamespace(namespaceRefOf(object), undefined, this.settings)
    );
  }

  *workloads(): Iterable<IndexedWorkload> {
    for (const namespace of this.namespaces()) yield* namespace.workloads();
  }

  /** Of a workload or a Namespace. */
  declarationOf(object: ObjectRef): Declaration | undefined {
    const namespace = this.namespaceOf(object);
    return isKind(object, 'Namespace')
      ? namespace?.declaration
      : namespace?.workload(object)?.declaration;
  }

  readingOf(object: ObjectRef): IndexedWorkload | undefined {
    return this.namespaceOf(object)?.workload(object);
  }

  /** Every corrected or rejected annotation, whether or not an entity came of it. */
  *annotationProblems(): Iterable<Problem> {
    for (const namespace of this.namespaces()) {
      yield* namespace.inheritance.problems;
      for (const { object, problems } of namespace.objects()) {
        for (const problem of problems)
          yield { ...problem, entityRef: this.entityRefOf(object) };
      }
    }
  }

  /** Brings the claims up to date. Every read of them does this first. */
  settle(): void {
    // Even clearing an empty set allocates, in the old generation.
    if (this.#dirty.size === 0) return;
    for (const namespace of this.#dirty) {
      for (const { object, before, after } of namespace.takeChanges()) {
        if (before && before !== after?.entityRef) this.#index(before, object);
        if (after) this.#index(after.entityRef, object, after);
      }
      if (namespace.isEmpty)
        this.#namespaces.delete(namespaceKey(namespace.object));
    }
    this.#dirty.clear();
  }

  #index(entityRef: string, object: ObjectRef, claim?: Claim): void {
    this.#claims.set(entityRef, objectKey(object), claim);
    this.changedRefs.add(entityRef);
    for (const observer of this.#observers) observer.onClaimsChange(entityRef);
  }
}
