import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  readObject,
  type MirrorService,
  type Reading,
  type StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  crdPath,
  unreadDefinition,
  type ApiDefinition,
  type SchemaSource,
} from '@capstan-gitops/core';

const PARALLEL_READS = 2;
const FIRST_RETRY_MS = 2_000;
const LAST_RETRY_MS = 120_000;

const sourceOf = ({ cluster, revision }: SchemaSource) =>
  `${cluster}/${revision}`;

/** A row of `capstan_definitions`. */
export interface StoredDefinition {
  /** The cluster and revision that it was made from. Absent if no read has succeeded. */
  source?: string;
  /** Set if the API is that of a definition, such as an XRD. */
  isDefined?: true;
  definition: ApiDefinition;
}

export interface DefinitionsOptions {
  mirror: MirrorService;
  stored: StoredMap<StoredDefinition>;
  logger: LoggerService;
  isLive(cluster: string): boolean;
  onChange(entityRef: string): void;
}

/** Holds the earlier CRDs whole until the last is read. */
async function readDefinition(
  mirror: MirrorService,
  source: SchemaSource,
): Promise<Reading<ApiDefinition>> {
  const read = <T>(name: string, project: (raw: unknown) => T) =>
    readObject(mirror, source.cluster, crdPath(name), project);
  const earlier: unknown[] = [];
  for (const name of source.names.slice(0, -1)) {
    const whole = await read(name, raw => raw);
    if (!whole.ok) return whole;
    earlier.push(whole.value);
  }
  return read(source.names.at(-1)!, raw => source.convert([...earlier, raw]));
}

/** Keeps the definition of each API entity, and reads a CRD only when it has changed. */
export class Definitions {
  /** By entity ref: its CRDs in each cluster, the preferred cluster's first. */
  #wanted = new Map<string, SchemaSource[]>();
  readonly #reading = new Set<string>();
  readonly #failed = new Map<
    string,
    { count: number; waiting?: NodeJS.Timeout }
  >();
  #isStopped = false;

  constructor(private readonly options: DefinitionsOptions) {}

  /** Absent until the first read has ended. */
  get(entityRef: string): ApiDefinition | undefined {
    return this.options.stored.values.get(entityRef)?.definition;
  }

  /** Whether the ref is that of a CRD's own API. */
  isOfCrd(entityRef: string): boolean {
    const stored = this.options.stored.values.get(entityRef);
    return stored !== undefined && !stored.isDefined;
  }

  want(wanted: Map<string, SchemaSource[]>): void {
    const { stored } = this.options;
    this.#wanted = wanted;
    for (const ref of stored.values.keys()) {
      if (!wanted.has(ref)) stored.set(ref, undefined);
    }
    for (const [ref, { waiting }] of this.#failed) {
      if (wanted.has(ref)) continue;
      clearTimeout(waiting);
      this.#failed.delete(ref);
    }
    this.readDue();
  }

  readDue(): void {
    const { stored, isLive } = this.options;
    for (const [ref, copies] of this.#wanted) {
      if (this.#isStopped || this.#reading.size >= PARALLEL_READS) return;
      if (this.#reading.has(ref) || this.#failed.get(ref)?.waiting) continue;
      const held = stored.values.get(ref)?.source;
      // An outage must not swap a definition for that of another cluster.
      const crd = (held ? copies.slice(0, 1) : copies).find(it =>
        isLive(it.cluster),
      );
      if (crd && sourceOf(crd) !== held) void this.#read(ref, crd);
    }
  }

  stop(): void {
    this.#isStopped = true;
    for (const { waiting } of this.#failed.values()) clearTimeout(waiting);
  }

  async #read(ref: string, crd: SchemaSource): Promise<void> {
    const { mirror, stored, onChange } = this.options;
    this.#reading.add(ref);
    const read = await readDefinition(mirror, crd);
    this.#reading.delete(ref);
    if (this.#isStopped) return;
    if (this.#wanted.has(ref)) {
      if (read.ok) {
        this.#failed.delete(ref);
        stored.set(ref, {
          source: sourceOf(crd),
          isDefined: crd.isDefined,
          definition: read.value,
        });
      } else {
        this.#fail(ref, crd, read.reason);
      }
      onChange(ref);
    }
    this.readDue();
  }

  #fail(ref: string, crd: SchemaSource, reason: string): void {
    const { stored, logger } = this.options;
    const failure = this.#failed.get(ref) ?? { count: 0 };
    if (failure.count === 0)
      logger.warn(
        `Cluster ${crd.cluster}: the schema of ${crd.names.join(' and ')} cannot be read, and will be tried again. ${reason}`,
      );
    if (!stored.values.has(ref))
      stored.set(ref, {
        isDefined: crd.isDefined,
        definition: unreadDefinition(crd.kind, crd.group),
      });
    const delayMs = FIRST_RETRY_MS * 2 ** failure.count++;
    failure.waiting = setTimeout(
      () => {
        failure.waiting = undefined;
        this.readDue();
      },
      Math.min(delayMs, LAST_RETRY_MS),
    );
    this.#failed.set(ref, failure);
  }
}
