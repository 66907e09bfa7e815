import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { stableJson } from '../../collections';
import { namespaceKey, namespaceRefOf, objectKey } from '../../kubernetes';
import { concernsCatalog } from '../declaration';
import type { Claim, Declaration } from '../model';
import type { WorkloadSettings } from '../settings';
import { ComponentIndex } from './ComponentIndex';
import type { NamespaceIndex } from './NamespaceIndex';
import { byAge } from './precedence';

function objectsIn(namespace: NamespaceIndex | undefined): ObjectRef[] {
  if (!namespace) return [];
  const workloads = Array.from(namespace.workloads.values(), it => it.object);
  return [namespace.object, ...workloads];
}

/**
 * What the catalog's writer takes to be true: exactly what it has `set`. That is
 * nearly always what the live index has, and is then read from there. Only a
 * namespace in which the two differ, as in an outage, is held a second time.
 */
export class LastKnownIndex extends ComponentIndex {
  /** The objects that differ from the live index, by namespace. */
  readonly #overrides = new Map<
    string,
    Map<string, { object: ObjectRef; declaration?: Declaration }>
  >();
  /** The namespaces that have overrides, in full. */
  readonly #copies: ComponentIndex;
  readonly #copied = new Set<string>();
  readonly #dirty = new Map<string, ObjectRef>();

  /** Stops following the live index. */
  readonly stop: () => void;

  constructor(
    settings: WorkloadSettings,
    private readonly live = new ComponentIndex(settings),
  ) {
    super(settings);
    this.#copies = new ComponentIndex(settings);
    for (const namespace of live.namespaces())
      for (const object of objectsIn(namespace)) this.#keep(object, undefined);
    this.changedRefs = new Set(live.entityRefs());
    this.stop = live.observe({
      onSet: (object, previous) => {
        const override = this.#overrideOf(object);
        // The writer never sets an object that has no bearing on the catalog, so it would never clear one.
        const wasSet = previous && concernsCatalog(previous, settings);
        const known = wasSet ? previous : undefined;
        this.#keep(object, override ? override.declaration : known);
      },
      onClaimsChange: ref => this.changedRefs.add(ref),
    });
  }

  override set(object: ObjectRef, declaration: Declaration | undefined): void {
    this.setCount++;
    this.#keep(object, declaration);
  }

  override declarationOf(object: ObjectRef): Declaration | undefined {
    const override = this.#overrideOf(object);
    return override ? override.declaration : this.live.declarationOf(object);
  }

  override entityRefs(): string[] {
    this.settle();
    const refs = [...this.live.entityRefs(), ...this.#copies.entityRefs()];
    return [...new Set(refs)].filter(ref => this.claimsAskingFor(ref).length);
  }

  override claimsAskingFor(entityRef: string): Claim[] {
    this.settle();
    const live = this.live.claimsAskingFor(entityRef);
    if (this.#copied.size === 0) return live;
    return live
      .filter(({ object }) => !this.#copied.has(namespaceKey(object)))
      .concat(this.#copies.claimsAskingFor(entityRef))
      .sort(byAge);
  }

  override *namespaces(): Iterable<NamespaceIndex> {
    this.settle();
    for (const namespace of this.live.namespaces())
      if (!this.#copied.has(namespaceKey(namespace.object))) yield namespace;
    yield* this.#copies.namespaces();
  }

  override namespaceOf(object: ObjectRef): NamespaceIndex | undefined {
    this.settle();
    const isCopied = this.#copied.has(namespaceKey(object));
    return (isCopied ? this.#copies : this.live).namespaceOf(object);
  }

  override settle(): void {
    this.live.settle();
    if (this.#dirty.size === 0) return;
    const dirty = Map.groupBy(this.#dirty.values(), namespaceKey);
    this.#dirty.clear();
    for (const [key, objects] of dirty) {
      if (this.#overrides.has(key) !== this.#copied.has(key)) {
        this.#switch(namespaceRefOf(objects[0]));
      } else if (this.#copied.has(key)) {
        for (const ref of this.#copy(objects)) this.changedRefs.add(ref);
      }
    }
  }

  #overrideOf(object: ObjectRef) {
    return this.#overrides.get(namespaceKey(object))?.get(objectKey(object));
  }

  #keep(object: ObjectRef, declaration: Declaration | undefined): void {
    const key = namespaceKey(object);
    const overrides = this.#overrides.get(key) ?? new Map();
    if (this.#isSame(declaration, this.live.declarationOf(object)))
      overrides.delete(objectKey(object));
    else overrides.set(objectKey(object), { object, declaration });
    if (overrides.size > 0) this.#overrides.set(key, overrides);
    else this.#overrides.delete(key);
    this.#dirty.set(objectKey(object), object);
  }

  /** The writer does not store an object that has no bearing on the catalog. */
  #isSame(known?: Declaration, live?: Declaration): boolean {
    if (!known) return !live || !concernsCatalog(live, this.settings);
    return known === live || (!!live && stableJson(known) === stableJson(live));
  }

  #copy(objects: ObjectRef[]): Set<string> {
    for (const it of objects)
      this.#copies.set(it, this.declarationOf(it), this.live.namespaceOf(it));
    return this.#copies.takeChangedRefs();
  }

  /** Makes a namespace's copy, or drops it. Only the claims that differ count as changed. */
  #switch(namespace: ObjectRef): void {
    const key = namespaceKey(namespace);
    const live = this.live.namespaceOf(namespace);
    const overrides = this.#overrides.get(key);
    if (overrides) {
      const overridden = Array.from(overrides.values(), it => it.object);
      this.#copy([...objectsIn(live), ...overridden]);
      this.#copied.add(key);
    }
    const copy = this.#copies.namespaceOf(namespace);
    const differing = new Set(live?.claims());
    for (const claim of copy?.claims() ?? [])
      if (!differing.delete(claim)) differing.add(claim);
    for (const { entityRef } of differing) this.changedRefs.add(entityRef);
    if (overrides) return;
    for (const it of objectsIn(copy).reverse()) this.#copies.set(it, undefined);
    this.#copies.takeChangedRefs();
    this.#copied.delete(key);
  }
}
