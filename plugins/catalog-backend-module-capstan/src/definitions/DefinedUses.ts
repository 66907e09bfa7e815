import {
  nodesOf,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  isSettled,
  type EntitySourceContext,
  type InfrastructureIndexService,
  type StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  objectKey,
  qualifiedKind,
  sortedSet,
  stableJson,
  type OperatorEntities,
} from '@capstan-gitops/core';

type Ref = Required<ObjectRef>;

/**
 * By the key of each of an entity's instances that has any: the qualified kinds of
 * the instances below it. It is stored, so a change of its shape needs a migration.
 */
export type NestedKinds = Record<string, string[]>;

/** Which definitions each entity uses: through its instances, and through those nested in them. */
export class DefinedUses {
  readonly #roots = new Map<string, Ref[]>();
  readonly #dirty = new Set<string>();
  readonly #changedTrees = new Map<string, Ref>();
  /** Entities that must be looked at again when a source recovers. */
  readonly #uncertain = new Set<string>();
  /** False until there is a definition, so that until then entities cost nothing here. */
  #isLinking = false;

  constructor(
    private readonly infrastructure: InfrastructureIndexService,
    private readonly context: Pick<EntitySourceContext, 'components'>,
    private readonly stored: StoredMap<NestedKinds>,
  ) {}

  /** By the key of each instance, the refs of the APIs. */
  get(entityRef: string, apis: Pick<OperatorEntities, 'apiOfKind'>) {
    const nested = this.stored.values.get(entityRef) ?? {};
    const uses = (this.#roots.get(entityRef) ?? []).flatMap(root => {
      const key = objectKey(root);
      const refs = [qualifiedKind(root), ...(nested[key] ?? [])].flatMap(
        kind => apis.apiOfKind(root.cluster, kind) ?? [],
      );
      return refs.length > 0 ? [[key, sortedSet(refs)] as const] : [];
    });
    return uses.length > 0 ? Object.fromEntries(uses) : undefined;
  }

  refs(): Iterable<string> {
    return this.#roots.keys();
  }

  markEntity(entityRef: string): void {
    if (this.#isLinking) this.#dirty.add(entityRef);
  }

  markTrees(trees: Ref[]): void {
    if (!this.#isLinking) return;
    for (const it of trees) this.#changedTrees.set(objectKey(it), it);
  }

  markUncertain(): void {
    for (const ref of this.#uncertain) this.#dirty.add(ref);
  }

  /** Calls `touch` for each entity whose uses changed. */
  update(hasDefinitions: boolean, touch: (entityRef: string) => void): void {
    const { index } = this.context.components;
    if (!this.#isLinking && (hasDefinitions || this.stored.values.size > 0)) {
      this.#isLinking = true;
      for (const ref of [...index.entityRefs(), ...this.stored.values.keys()])
        this.#dirty.add(ref);
    }
    for (const object of this.#changedTrees.values()) {
      const ref = index.entityRefOf(object);
      if (ref) this.#dirty.add(ref);
    }
    this.#changedTrees.clear();
    for (const ref of this.#dirty) if (this.#read(ref)) touch(ref);
    this.#dirty.clear();
  }

  /** Returns whether anything changed. */
  #read(ref: string): boolean {
    const roots = this.context.components.index
      .claimsOn(ref)
      .flatMap(({ object, instance, guest }) =>
        instance && !guest ? { ...object, group: instance.group } : [],
      );
    const before = this.#roots.get(ref) ?? [];
    if (roots.length > 0) this.#roots.set(ref, roots);
    else this.#roots.delete(ref);

    this.#uncertain.delete(ref);
    const stored = this.stored.values.get(ref) ?? {};
    const nested = roots.flatMap(root => {
      const key = objectKey(root);
      const { kinds, isCertain } = this.#nestedIn(root);
      if (!isCertain) this.#uncertain.add(ref);
      const known = isCertain ? kinds : [...kinds, ...(stored[key] ?? [])];
      return known.length > 0 ? [[key, sortedSet(known)] as const] : [];
    });
    const value = nested.length > 0 ? Object.fromEntries(nested) : undefined;
    return (
      this.stored.set(ref, value) || stableJson(roots) !== stableJson(before)
    );
  }

  /** A part that is only referred to counts, so that making it again changes no relation. */
  #nestedIn(root: Ref): { kinds: string[]; isCertain: boolean } {
    const { infrastructure } = this;
    const tree = infrastructure.tree(root);
    if (!tree) return { kinds: [], isCertain: false };
    const nodes = tree.children.flatMap(nodesOf).flatMap(node => {
      const defined = infrastructure.instanceKindOf(node);
      return defined ? { ...node, definition: defined.definition } : [];
    });
    const used = new Set([root, ...nodes].map(qualifiedKind));
    const sources = infrastructure
      .instanceKinds(root.cluster)
      .filter(it => used.has(qualifiedKind(it.defined)))
      .flatMap(it => it.mirrored.sources());
    return {
      kinds: nodes
        .filter(it => it.definition !== tree.definition)
        .map(qualifiedKind),
      isCertain:
        infrastructure.knowsInstanceKinds(root.cluster) &&
        sources.every(isSettled) &&
        // What is below one that has gone for a moment cannot be seen.
        !nodes.some(it => it.absence),
    };
  }
}
