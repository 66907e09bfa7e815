import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  objectKey,
  stringAt,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import pLimit, { type Limit } from 'p-limit';
import type { Losses } from './Losses';

const READS_PER_CLUSTER = 8;
const RETRY_MS = 3_000;

interface Doubt<T extends KubeObject> {
  spec: KindSpec<T>;
  object: ObjectRef;
  /** Whether the cluster is known to lack the whole kind, and so cannot be asked. */
  isUninstalled(): boolean;
  /** Infinity while a read is queued or running. */
  dueAt: number;
}

export interface PendingDeletionsOptions<T> {
  mirror: Pick<MirrorService, 'request'>;
  losses: Losses;
  /** Whether an object that the cluster has stands for the stored one. */
  counts(found: T | undefined, object: ObjectRef): boolean;
  /** Whether something else that is stored still rests on it. */
  isNeeded?(object: ObjectRef): boolean;
  onConfirmed(object: ObjectRef): void;
}

/** A list of one name, since the roles allow no `get`. */
function pathOf({ spec, object }: Doubt<KubeObject>, version: string): string {
  const root = spec.group ? `/apis/${spec.group}` : '/api';
  const scope = spec.namespaced ? `/namespaces/${object.namespace}` : '';
  const selector = encodeURIComponent(`metadata.name=${object.name}`);
  return `${root}/${version}${scope}/${spec.plural}?fieldSelector=${selector}`;
}

function itemsOf(body: unknown): unknown[] | undefined {
  const items =
    body && typeof body === 'object' && 'items' in body && body.items;
  return Array.isArray(items) ? items : undefined;
}

/**
 * Stored objects that the mirror lacks. When the grace or hold of one is over,
 * the cluster is asked before it is forgotten: a watch can lag and still look live.
 */
export class PendingDeletions<T extends KubeObject> {
  readonly #doubts = new Map<string, Doubt<T>>();
  readonly #clusters = new Map<string, Limit>();

  constructor(private readonly options: PendingDeletionsOptions<T>) {}

  has(object: ObjectRef): boolean {
    return this.#doubts.has(objectKey(object));
  }

  doubt(
    spec: KindSpec<T>,
    object: ObjectRef,
    isUninstalled = () => false,
  ): void {
    const key = objectKey(object);
    if (this.#doubts.has(key)) return;
    const doubt = { spec, object, isUninstalled, dueAt: 0 };
    this.#doubts.set(key, doubt);
    this.options.losses.miss(object.cluster, key);
  }

  /** The mirror has it. */
  find(object: ObjectRef, isNew?: boolean): void {
    const key = objectKey(object);
    this.#doubts.delete(key);
    this.options.losses.find(object.cluster, key, isNew);
  }

  /** It is no longer stored. */
  forget(object: ObjectRef): void {
    const key = objectKey(object);
    this.#doubts.delete(key);
    this.options.losses.forget(object.cluster, key);
  }

  /** Asks about each whose time has come, and again where an answer settled nothing. */
  check(): void {
    for (const doubt of this.#doubts.values()) {
      if (doubt.dueAt > performance.now() || !this.#isDue(doubt)) continue;
      if (!this.options.isNeeded?.(doubt.object)) this.#ask(doubt);
    }
  }

  stop(): void {
    this.#doubts.clear();
  }

  #isDue(doubt: Doubt<T>): boolean {
    const key = objectKey(doubt.object);
    return (
      this.#doubts.get(key) === doubt &&
      this.options.losses.miss(doubt.object.cluster, key)
    );
  }

  #ask(doubt: Doubt<T>): void {
    const { object } = doubt;
    const limit =
      this.#clusters.get(object.cluster) ?? pLimit(READS_PER_CLUSTER);
    this.#clusters.set(object.cluster, limit);
    doubt.dueAt = Infinity;
    void limit(async () => {
      const isGone =
        this.#isDue(doubt) && (await this.#isGone(doubt).catch(() => false));
      doubt.dueAt = performance.now() + RETRY_MS;
      if (!isGone || !this.#isDue(doubt)) return;
      this.forget(object);
      this.options.onConfirmed(object);
    });
  }

  async #isGone(doubt: Doubt<T>): Promise<boolean> {
    if (doubt.isUninstalled()) return true;
    const { mirror, counts } = this.options;
    const { spec, object } = doubt;
    const get = (path: string) =>
      mirror.request(object.cluster, { method: 'GET', path });
    const stands = (raw: unknown) => counts(spec.project(raw), object);
    for (const version of spec.versions) {
      const { status, body } = await get(pathOf(doubt, version));
      const items = status === 200 && itemsOf(body);
      if (items) return !items.some(stands);
    }
    if (object.kind !== 'Namespace') return false;
    // A Role can grant `get` on its own Namespace, but no list.
    const { status, body } = await get(`/api/v1/namespaces/${object.name}`);
    return status === 200
      ? !stands(body)
      : status === 404 && stringAt(body, 'details', 'name') === object.name;
  }
}
