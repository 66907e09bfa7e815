import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  objectKey,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import pLimit, { type Limit } from 'p-limit';

const READS_PER_CLUSTER = 8;
const RETRY_MS = 3_000;

interface Doubt<T extends KubeObject> {
  spec: KindSpec<T>;
  object: ObjectRef;
  /** Infinity while a read is queued or running. */
  dueAt: number;
}

export interface AbsencesOptions<T> {
  mirror: Pick<MirrorService, 'request'>;
  /** Whether an object that the cluster has matters to the catalog. */
  counts(found: T | undefined): boolean;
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
 * Objects that an earlier writer stored and this replica's mirror lacks. A watch
 * can lag and still look live, so the cluster is asked before one is forgotten.
 */
export class Absences<T extends KubeObject> {
  readonly #doubts = new Map<string, Doubt<T>>();
  readonly #clusters = new Map<string, Limit>();

  constructor(private readonly options: AbsencesOptions<T>) {}

  doubt(spec: KindSpec<T>, object: ObjectRef): void {
    const key = objectKey(object);
    if (this.#doubts.has(key)) return;
    const doubt = { spec, object, dueAt: 0 };
    this.#doubts.set(key, doubt);
    this.#ask(doubt);
  }

  /** The mirror has had its say. */
  drop(object: ObjectRef): void {
    if (this.#doubts.size > 0) this.#doubts.delete(objectKey(object));
  }

  /** Asks again where the last answer settled nothing. */
  check(): void {
    for (const doubt of this.#doubts.values())
      if (doubt.dueAt <= performance.now()) this.#ask(doubt);
  }

  stop(): void {
    this.#doubts.clear();
  }

  #ask(doubt: Doubt<T>): void {
    const { object } = doubt;
    const isOpen = () => this.#doubts.get(objectKey(object)) === doubt;
    const limit =
      this.#clusters.get(object.cluster) ?? pLimit(READS_PER_CLUSTER);
    this.#clusters.set(object.cluster, limit);
    doubt.dueAt = Infinity;
    void limit(async () => {
      const isGone = isOpen() && (await this.#isGone(doubt).catch(() => false));
      doubt.dueAt = performance.now() + RETRY_MS;
      if (!isGone || !isOpen()) return;
      this.drop(object);
      this.options.onConfirmed(object);
    });
  }

  async #isGone(doubt: Doubt<T>): Promise<boolean> {
    const { mirror, counts } = this.options;
    for (const version of doubt.spec.versions) {
      const { status, body } = await mirror.request(doubt.object.cluster, {
        method: 'GET',
        path: pathOf(doubt, version),
      });
      const items = status === 200 && itemsOf(body);
      if (items) return !items.some(raw => counts(doubt.spec.project(raw)));
    }
    return false;
  }
}
