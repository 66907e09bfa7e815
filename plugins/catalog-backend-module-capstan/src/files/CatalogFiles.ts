import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { toError } from '@backstage/errors';
import { SetMap, stableJson, type CatalogFile } from '@capstan-gitops/core';
import pLimit, { type Limit } from 'p-limit';
import type { StoredMap } from '../store/StoredMap';
import {
  FileFailure,
  type CatalogFileReader,
  type FileContents,
} from './CatalogFileReader';
import { storageFault } from './storageFault';

const READS_PER_HOST = 6;
/** How long a component waits for its file before it is made from annotations. */
const FIRST_READ_GRACE_MS = 5_000;
/** The least time between two reads of a file. */
const MIN_INTERVAL_MS = 2_000;

const NO_FILE: CatalogFile = { entities: [], withdrawn: [], invalid: [] };

interface Reading {
  etag?: string;
  failures: number;
  finishedAt: number;
  /** Absent while a read is queued or running. */
  next?: { timer: NodeJS.Timeout; at: number };
  grace?: NodeJS.Timeout;
}

export interface CatalogFilesOptions {
  reader: CatalogFileReader;
  stored: StoredMap<CatalogFile>;
  refreshMs: number;
  /** Why the catalog would refuse the entity, if it would. */
  validate(entity: Entity): Promise<string | undefined>;
  onChange(entityRefs: Iterable<string>): void;
}

/** Keeps the last good version of every catalog-info file that a component uses. */
export class CatalogFiles {
  readonly #users = new SetMap<string>();
  readonly #urlsOf = new Map<string, string[]>();
  readonly #readings = new Map<string, Reading>();
  readonly #hosts = new Map<string, Limit>();

  constructor(private readonly options: CatalogFilesOptions) {
    for (const url of [...options.stored.values.keys()]) {
      if (options.reader.refusalOf(url)) options.stored.set(url, undefined);
    }
  }

  get files(): ReadonlyMap<string, CatalogFile> {
    return this.options.stored.values;
  }

  /** Sets the files that a component uses. Returns whether all of them have a result yet. */
  use(entityRef: string, urls: string[]): boolean {
    for (const url of this.#urlsOf.get(entityRef) ?? [])
      this.#users.delete(url, entityRef);
    if (urls.length > 0) this.#urlsOf.set(entityRef, urls);
    else this.#urlsOf.delete(entityRef);
    for (const url of urls) {
      this.#users.add(url, entityRef);
      if (!this.#readings.has(url)) this.#begin(url);
    }
    return urls.every(url => this.files.has(url));
  }

  /** A workload that changed probably came with a commit, so its file is read again soon. */
  hasten(entityRef: string): void {
    for (const url of this.#urlsOf.get(entityRef) ?? []) {
      const reading = this.#readings.get(url);
      if (reading?.next)
        this.#schedule(url, reading, reading.finishedAt + MIN_INTERVAL_MS);
    }
  }

  /** Forgets the files that no component uses any more. */
  prune(): void {
    for (const url of new Set([
      ...this.files.keys(),
      ...this.#readings.keys(),
    ])) {
      if (this.#users.get(url).size > 0) continue;
      this.#end(url);
      this.options.stored.set(url, undefined);
    }
  }

  stop(): void {
    for (const url of this.#readings.keys()) this.#end(url);
  }

  #begin(url: string): void {
    const reading: Reading = { failures: 0, finishedAt: 0 };
    this.#readings.set(url, reading);
    reading.grace = setTimeout(() => {
      const failure = {
        message: `${url} has not answered yet.`,
        fix: 'Check that the server is up.',
      };
      if (!this.files.has(url)) this.#record(url, { ...NO_FILE, failure });
    }, FIRST_READ_GRACE_MS);
    this.#enqueue(url, reading);
  }

  #end(url: string): void {
    const reading = this.#readings.get(url);
    clearTimeout(reading?.next?.timer);
    clearTimeout(reading?.grace);
    this.#readings.delete(url);
  }

  #schedule(url: string, reading: Reading, at: number): void {
    if (reading.next && reading.next.at <= at) return;
    clearTimeout(reading.next?.timer);
    const timer = setTimeout(
      () => this.#enqueue(url, reading),
      Math.max(at - performance.now(), 0),
    );
    reading.next = { timer, at };
  }

  // One queue for each host, so that a host that hangs delays only its own files.
  #enqueue(url: string, reading: Reading): void {
    reading.next = undefined;
    const { host } = new URL(url);
    const limit = this.#hosts.get(host) ?? pLimit(READS_PER_HOST);
    this.#hosts.set(host, limit);
    const isWanted = () => this.#readings.get(url) === reading;
    void limit(async () => {
      const file = isWanted() ? await this.#read(url, reading) : undefined;
      if (!isWanted()) return;
      if (file) this.#record(url, file);
      reading.failures = file?.failure ? reading.failures + 1 : 0;
      reading.finishedAt = performance.now();
      const retryMs =
        reading.failures > 0
          ? MIN_INTERVAL_MS * 2 ** reading.failures
          : Infinity;
      this.#schedule(
        url,
        reading,
        reading.finishedAt + Math.min(retryMs, this.options.refreshMs),
      );
    });
  }

  /** Gives `undefined` if the file has not changed. */
  async #read(url: string, reading: Reading): Promise<CatalogFile | undefined> {
    try {
      const result = await this.options.reader.read(url, reading.etag);
      if (!result) return undefined;
      const file = await this.#nextVersion(url, result);
      // An entity can be invalid for a reason outside the file, such as a placeholder.
      reading.etag = file.invalid.length === 0 ? result.etag : undefined;
      return file;
    } catch (error) {
      reading.etag = undefined;
      const failure =
        error instanceof FileFailure
          ? { message: error.message, fix: error.fix }
          : {
              message: `${url} could not be checked: ${toError(error).message.slice(0, 300)}.`,
              fix: 'Capstan will try again. If this lasts, check the health of the catalog.',
            };
      return { ...(this.files.get(url) ?? NO_FILE), failure };
    }
  }

  async #nextVersion(
    url: string,
    { entities: read, unread, settled }: FileContents,
  ): Promise<CatalogFile> {
    const previous = this.files.get(url) ?? NO_FILE;
    const lastGood = new Map(
      [...previous.withdrawn, ...previous.entities].map(entity => [
        stringifyEntityRef(entity),
        entity,
      ]),
    );
    const file: CatalogFile = { entities: [], withdrawn: [], invalid: [] };
    for (const entity of read) {
      const entityRef = stringifyEntityRef(entity);
      const known = lastGood.get(entityRef);
      lastGood.delete(entityRef);
      const reason =
        stableJson(known) === stableJson(entity)
          ? undefined
          : (storageFault(entity) ?? (await this.options.validate(entity)));
      if (reason) file.invalid.push({ entityRef, reason });
      const usable = reason ? known : entity;
      if (usable) file.entities.push(usable);
    }
    if (unread) {
      // A file that cannot be read withdraws nothing, and nor do the files behind it.
      const { message, fix } = unread;
      file.failure = { message, fix, isPartial: true };
      for (const entity of previous.entities) {
        const source = entity.metadata.annotations?.[ANNOTATION_LOCATION] ?? '';
        if (
          !settled.has(source.replace(/^url:/, '')) &&
          lastGood.delete(stringifyEntityRef(entity))
        )
          file.entities.push(entity);
      }
    }
    const users = this.#users.get(url);
    file.withdrawn = [...lastGood]
      .filter(([ref]) => users.has(ref))
      .map(([, entity]) => entity);

    // A version that defines none of its users, such as an empty file, withdraws nothing.
    const definesAUser = read.some(entity =>
      users.has(stringifyEntityRef(entity)),
    );
    if (!definesAUser && file.withdrawn.length > 0) {
      file.entities = previous.entities.filter(
        entity => !users.has(stringifyEntityRef(entity)),
      );
    }
    return file;
  }

  #record(url: string, file: CatalogFile): void {
    if (this.options.stored.set(url, file))
      this.options.onChange(this.#users.get(url));
  }
}
