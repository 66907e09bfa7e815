import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { getOrCreate, isSameJson, type GroupedMap } from '../../collections';
import { keyInNamespace, namespaceKey, namespaceRefOf } from '../../kubernetes';
import { concernsCatalog } from '../declaration';
import type { Claim, Declaration } from '../model';
import type { WorkloadSettings } from '../settings';
import { ComponentIndex } from './ComponentIndex';
import type { NamespaceIndex } from './NamespaceIndex';
import { byAge } from './precedence';

function objectsIn(namespace: NamespaceIndex | undefined): ObjectRef[] {
  if (!namespace) return [];
  const workloads = namespace.readOnce().map(it => it.object);
  return [namespace.object, ...workloads];
}

/**
 * What the catalog's writer takes to be true: exactly what it has `set`. That is
 * nearly always what the live index has, and is then read from there. Only a
 * namespace in which the two differ, as in an outage, is held a second time.
 */
export class LastKnownIndex extends ComponentIndex {
  /** The objects that differ from the live index, by namespace. */
  readonly #overrides: GroupedMap<{
    object: ObjectRef;
    declaration?: Declaration;
  }>;
  /** The namespaces that have overrides, in full. */
  readonly #copies: ComponentIndex;
  readonly #copied = new Set<string>();
  /** By namespace: the objects that have changed since its copy was made or updated. */
  readonly #dirty = new Map<
    string,
    { namespace: ObjectRef; objects: ObjectRef[] }
  >();

  /** Stops following the live index. */
  readonly stop: () => void;

  constructor(
    settings: WorkloadSettings,
    private readonly live = new ComponentIndex(settings),
  ) {
    super(settings, live.newMap);
    this.#overrides = live.newMap();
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
    const dirty = [...this.#dirty];
    this.#dirty.clear();
    for (const [key, { namespace, objects }] of dirty) {
      const [override] = this.#overrides.keys(key);
      if (!!override !== this.#copied.has(key)) this.#switch(namespace);
      else for (const ref of this.#copy(objects)) this.changedRefs.add(ref);
    }
  }

  #overrideOf(object: ObjectRef) {
    return this.#overrides.get(namespaceKey(object), keyInNamespace(object));
  }

  #keep(object: ObjectRef, declaration: Declaration | undefined): void {
    const key = namespaceKey(object);
    const isSame = this.#isSame(declaration, this.live.declarationOf(object));
    const override = isSame ? undefined : { object, declaration };
    this.#overrides.set(key, keyInNamespace(object), override);
    const { objects } = getOrCreate(this.#dirty, key, () => ({
      namespace: namespaceRefOf(object),
      objects: [],
    }));
    if (this.#copied.has(key)) objects.push(object);
  }

  /** The writer does not store an object that has no bearing on the catalog. */
  #isSame(known?: Declaration, live?: Declaration): boolean {
    if (!known) return !live || !concernsCatalog(live, this.settings);
    return isSameJson(known, live);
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
    const overrides = Array.from(this.#overrides.keys(key), it =>
      this.#overrides.get(key, it)!,
    );
    if (overrides.length > 0) {
      this.#copy([...objectsIn(live), ...overrides.map(it => it.object)]);
      this.#copied.add(key);
    }
    const copy = this.#copies.namespaceOf(namespace);
    const claims = [...(live?.claims() ?? []), ...(copy?.claims() ?? [])];
    for (const [a, b] of Map.groupBy(claims, it =>
      keyInNamespace(it.object),
    ).values()) {
      if (isSameJson(a, b)) continue;
      this.changedRefs.add(a.entityRef).add((b ?? a).entityRef);
    }
    if (overrides.length > 0) return;
    for (const it of objectsIn(copy).reverse()) this.#copies.set(it, undefined);
    this.#copies.takeChangedRefs();
    this.#copied.delete(key);
  }
}
