import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  deliveredPart,
  getOrCreate,
  isSameJson,
  kindId,
  objectKey,
  SetMap,
  type Declaration,
  type Delivered,
  type KubeObject,
  type StringMap,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import type { DeliveryProvider } from '../extensions/deliveryProviders';
import type {
  ObjectReader,
  ProviderKind,
  ProviderWorkload,
} from '../extensions/provider';
import type { MirrorService } from '../mirror/types';
import { OffHeapGroupedMap } from '../offHeap/OffHeapGroupedMap';
import { OffHeapMap } from '../offHeap/OffHeapMap';
import { IndexedKind } from './IndexedKind';
import type { ProviderErrors } from './ProviderErrors';

/** No cluster has this name. */
const ANYWHERE = '';

interface Search {
  /** The subscription keys of what the providers read. */
  keys: string[];
  /** Whether a provider found and verified the delivering object, even if that passes nothing on. */
  isFound?: boolean;
  /** The lookup that found it, if that object does not list the workload. */
  tentativelyBy?: string;
  /** If nothing was found: the lookups that gave an object all the same. */
  refusedBy?: string[];
  delivery?: Delivered;
}

export interface DeliveriesOptions {
  mirror: MirrorService;
  settings: WorkloadSettings;
  errors: ProviderErrors;
  /** Something that a provider read for this workload has changed. */
  onOutdated(object: ObjectRef): void;
}

/** Follows what each workload inherits from the object that delivers it. */
export class Deliveries {
  readonly #providers: DeliveryProvider[] = [];
  readonly #kinds = new Map<ProviderKind, IndexedKind>();
  /** By `objectKey`, for the workloads for which a provider read anything. */
  readonly #searches = new OffHeapMap<Search>();
  /** By subscription key. */
  readonly #dependents = new OffHeapGroupedMap<ObjectRef>();
  /** By a workload's cluster: the kinds that were read for it, and in which clusters. */
  readonly #searchedFrom = new Map<string, SetMap<IndexedKind>>();

  constructor(private readonly options: DeliveriesOptions) {}

  /** Returns whether it is new, and passes anything on. */
  add(provider: DeliveryProvider): boolean {
    const isKnown = this.#providers.some(it => it.id === provider.id);
    if (isKnown || !provider.inherit) return false;
    this.#providers.push(provider);
    this.#providers.sort((a, b) => compareText(a.id, b.id));
    for (const kind of provider.inheritsFrom ?? provider.kinds ?? []) {
      const indexed = new IndexedKind(kind, {
        mirror: this.options.mirror,
        keysOf: (object, cluster) =>
          this.options.errors.attempt(provider, () => [
            ...(kind.keysOf?.(object, cluster) ?? []),
          ]) ?? [],
        onChange: keys => this.#outdate(keys),
      });
      this.#kinds.set(kind, indexed);
    }
    return true;
  }

  /** See `GraphService.deliveryMarkOf`. */
  markOf(labels: StringMap): string | undefined {
    for (const provider of this.#providers) {
      const mark = this.options.errors.attempt(provider, () =>
        provider.markOf?.(labels),
      );
      if (mark) return `${provider.id} ${mark}`;
    }
    return undefined;
  }

  /** Whether a cluster's workloads may be delivered by objects that are still being listed. */
  isAwaitedIn(cluster: string): boolean {
    const searched = this.#searchedFrom.get(cluster);
    return [...(searched?.keys() ?? [])].some(place =>
      [...searched!.get(place)].some(({ mirrored }) =>
        mirrored
          .sources()
          .some(it => it.connecting && [ANYWHERE, it.cluster].includes(place)),
      ),
    );
  }

  isSoughtInVain(object: ObjectRef): boolean {
    const search = this.#searches.get(objectKey(object));
    return search !== undefined && !search.isFound;
  }

  /** Asks the providers again. Without a workload, forgets it. Returns whether the answer changed. */
  update(object: ObjectRef, workload: ProviderWorkload | undefined): boolean {
    const key = objectKey(object);
    const before = this.#searches.get(key) ?? { keys: [] };
    const after = workload ? this.#search(workload) : { keys: [] };
    if (isSameJson(before, after)) return false;
    for (const it of before.keys) this.#dependents.set(it, key, undefined);
    for (const it of after.keys) this.#dependents.set(it, key, object);
    if (after.keys.length === 0) this.#searches.delete(key);
    else this.#searches.set(key, after);
    return true;
  }

  /** See `GraphService.withDelivery`. */
  addTo(
    object: ObjectRef,
    own: Declaration,
    lastKnown?: () => Declaration | undefined,
  ): Declaration {
    const search = this.#searches.get(objectKey(object));
    if (!search) return own;
    const { keys, isFound, tentativelyBy, refusedBy } = search;
    const isSure = isFound && !tentativelyBy;
    const last = isSure ? undefined : lastKnown?.()?.delivery;
    const isKept =
      last &&
      !last.unverified &&
      last.foundBy !== tentativelyBy &&
      !(last.isTentative && refusedBy?.includes(last.foundBy)) &&
      keys.includes(last.foundBy);
    const delivery = isKept ? last : search.delivery;
    return delivery ? { ...own, delivery } : own;
  }

  #outdate(keys: string[]): void {
    const dependents = new Map(
      keys.flatMap(key => [...this.#dependents.group(key)]),
    );
    for (const object of dependents.values()) this.options.onOutdated(object);
  }

  #search(workload: ProviderWorkload): Search {
    const keys: string[] = [];
    const present: string[] = [];
    const searched = getOrCreate(
      this.#searchedFrom,
      workload.cluster,
      () => new SetMap<IndexedKind>(),
    );
    const objects: Pick<ObjectReader, 'get' | 'find'> = {
      get: (spec, ref) => {
        const kind = this.#kind(spec);
        const key = kind.keyOfGet(ref);
        keys.push(key);
        searched.add(ref.cluster, kind);
        const object = kind.mirrored.get(ref.cluster, ref.namespace, ref.name);
        if (object) present.push(key);
        return object;
      },
      find: (spec, key) => {
        const kind = this.#kind(spec);
        keys.push(kind.keyOfFind(key));
        searched.add(ANYWHERE, kind);
        return kind.find(key);
      },
    };
    let doubtful: Search | undefined;
    for (const provider of this.#providers) {
      const search = this.options.errors.attempt(
        provider,
        (): Search | undefined => {
          const found = provider.inherit!(workload, objects);
          if (!found) return undefined;
          const { object, annotations, labels, unverified } = found;
          const { isCatchAll, generatedRelease, isTentative } = found;
          const whole = {
            object,
            annotations,
            labels,
            unverified,
            isCatchAll,
            generatedRelease,
            isTentative: isTentative || undefined,
            foundBy: keys.at(-1) ?? '',
          };
          const delivery = deliveredPart(whole, this.options.settings);
          if (unverified) return { keys, delivery };
          const tentativelyBy = isTentative ? whole.foundBy : undefined;
          return { keys, isFound: true, tentativelyBy, delivery };
        },
      );
      if (search?.isFound && !search.tentativelyBy) return search;
      // A look-alike of one tool's must not hide what another tool has delivered.
      if (!doubtful?.isFound)
        doubtful = search?.isFound ? search : (doubtful ?? search);
    }
    return doubtful ?? { keys, refusedBy: present[0] ? present : undefined };
  }

  #kind<T extends KubeObject>(spec: ProviderKind<T>): IndexedKind<T> {
    const kind = this.#kinds.get(spec);
    if (kind) return kind as IndexedKind<T>;
    throw new Error(`${kindId(spec)} is not among the provider's kinds`);
  }
}
