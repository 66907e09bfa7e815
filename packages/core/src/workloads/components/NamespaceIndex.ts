import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { isSameJson, type GroupedMap } from '../../collections';
import { keyInNamespace, namespaceKey } from '../../kubernetes';
import { adoptNamespace } from '../adoption/adoptNamespace';
import { readNamespace, type Inheritance } from '../annotations/readNamespace';
import {
  readWorkload,
  type IndexedWorkload,
} from '../annotations/readWorkload';
import { isOfWorkload, type Claim, type Declaration } from '../model';
import type { WorkloadSettings } from '../settings';
import { addPrimaryLabels } from './primaries';

export type { IndexedWorkload };

/** What all namespaces hold, by `namespaceKey` and `keyInNamespace`. */
export interface NamespaceMaps {
  workloads: GroupedMap<IndexedWorkload>;
  /** The claims that adoption or a primary gives, in place of a workload's own. */
  adopted: GroupedMap<Claim>;
}

const affectsOthers = ({ mayFollow, declaration }: IndexedWorkload) =>
  mayFollow || declaration.primaryOf !== undefined;

/** The workloads of one namespace of one cluster: the scope of inheritance and of adoption. */
export class NamespaceIndex {
  /** Of the Namespace object. */
  declaration?: Declaration;
  inheritance: Inheritance;
  readonly #key: string;
  /** Whether any workload may be adopted or is a primary, or was before the latest changes. */
  #mayAdopt = false;
  /** The workloads whose claims may have changed, with the components that they had. */
  #dirty = new Map<string, { object: ObjectRef; before?: string }>();

  constructor(
    readonly object: ObjectRef,
    private readonly settings: WorkloadSettings,
    private readonly maps: NamespaceMaps,
  ) {
    this.#key = namespaceKey(object);
    this.inheritance = readNamespace(object, undefined, settings);
  }

  get isEmpty(): boolean {
    if (this.declaration) return false;
    const [first] = this.maps.workloads.keys(this.#key);
    return first === undefined;
  }

  workload(object: ObjectRef): IndexedWorkload | undefined {
    return this.maps.workloads.get(this.#key, keyInNamespace(object));
  }

  *workloads(): Iterable<IndexedWorkload> {
    for (const it of this.objects()) if (isOfWorkload(it.declaration)) yield it;
  }

  /** Workloads and instances. */
  objects(): Iterable<IndexedWorkload> {
    return this.maps.workloads.group(this.#key).values();
  }

  /** @param twin - The same namespace in another index. What it has read already is shared. */
  set(
    object: ObjectRef,
    declaration: Declaration | undefined,
    twin?: NamespaceIndex,
  ): void {
    if (isKind(object, 'Namespace')) {
      this.declaration = declaration;
      this.inheritance = readNamespace(object, declaration, this.settings);
      for (const it of this.readOnce())
        this.set(it.object, it.declaration, twin);
      return;
    }
    this.#markDirty(object);
    const workload = declaration && this.#read(object, declaration, twin);
    this.maps.workloads.set(this.#key, keyInNamespace(object), workload);
    this.#mayAdopt ||= workload !== undefined && affectsOthers(workload);
  }

  /** Current once `takeChanges` has been called. */
  claimBy(object: ObjectRef): Claim | undefined {
    return this.#adoptedClaimBy(object) ?? this.workload(object)?.claim;
  }

  /** For a single pass. Unlike `workloads`, it leaves nothing in a cache. */
  readOnce(): IndexedWorkload[] {
    const { workloads } = this.maps;
    return Array.from(workloads.keys(this.#key), key =>
      workloads.get(this.#key, key)!,
    );
  }

  claims(): Claim[] {
    return this.readOnce().flatMap(
      ({ object, claim }) => this.#adoptedClaimBy(object) ?? claim ?? [],
    );
  }

  /** The former component and present claim of every workload whose claim may have changed. */
  takeChanges(): { object: ObjectRef; before?: string; after?: Claim }[] {
    if (this.#mayAdopt) this.#adopt();
    const dirty = this.#dirty;
    this.#dirty = new Map();
    return Array.from(dirty.values(), change => ({
      ...change,
      after: this.claimBy(change.object),
    }));
  }

  #adoptedClaimBy(object: ObjectRef): Claim | undefined {
    return this.#mayAdopt
      ? this.maps.adopted.get(this.#key, keyInNamespace(object))
      : undefined;
  }

  /** Any workload can change how its neighbours are grouped, so all are looked at. */
  #adopt(): void {
    const { adopted } = this.maps;
    const workloads = this.readOnce().filter(it =>
      isOfWorkload(it.declaration),
    );
    const { environment } = this.inheritance;
    const claims = workloads.some(it => it.mayFollow)
      ? adoptNamespace(workloads, environment, this.settings)
      : new Map<string, Claim>();
    if (workloads.some(it => it.declaration.primaryOf))
      addPrimaryLabels(claims, workloads);
    for (const key of new Set([...adopted.keys(this.#key), ...claims.keys()])) {
      const [before, after] = [adopted.get(this.#key, key), claims.get(key)];
      if (isSameJson(before, after)) continue;
      this.#markDirty((before ?? after)!.object);
      adopted.set(this.#key, key, after);
    }
    this.#mayAdopt = workloads.some(affectsOthers);
  }

  #read(object: ObjectRef, declaration: Declaration, twin?: NamespaceIndex) {
    const read = twin?.workload(object);
    if (
      read &&
      isSameJson(read.declaration, declaration) &&
      isSameJson(twin?.declaration, this.declaration)
    ) {
      return read;
    }
    const { inheritance, settings } = this;
    const reading = readWorkload(object, declaration, inheritance, settings);
    return { object, declaration, ...reading };
  }

  #markDirty(object: ObjectRef): void {
    const key = keyInNamespace(object);
    if (!this.#dirty.has(key))
      this.#dirty.set(key, { object, before: this.claimBy(object)?.entityRef });
  }
}
