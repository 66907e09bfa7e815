import type { Entity } from '@backstage/catalog-model';
import type { StoredMap } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  catalogUrlsOf,
  SetMap,
  type CatalogFile,
  type Claim,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { laneOf } from '../writer/laneOf';
import type { CatalogFileReader } from './CatalogFileReader';
import { FileFailure, ServerFailure, shownUrl } from './FileFailure';
import { HostQueue, type Job } from './HostQueue';
import {
  asShownTo,
  confined,
  nextVersion,
  NO_FILE,
  withFailure,
  withoutUnparsed,
  type StoredFile,
} from './versions';
import { UnusedFiles } from './UnusedFiles';

/** What one component wants of catalog-info files. */
interface Use {
  urls: string[];
  /** The URLs that the component's entity has to wait for. */
  awaited: string[];
  /** The component's names in its files. They differ from its ref if another team had the name. */
  names: string[];
  /** The tenants in whose turns the files are read. */
  tenants: string[];
}

/** @param unowned - Workloads that ask for the name, and whose files say whose they are. */
export function useOf(
  claims: Claim[],
  unowned: Claim[],
  settings: WorkloadSettings,
): Use {
  const awaited = catalogUrlsOf(claims, settings);
  const pointers = [
    ...claims.filter(({ own }) => awaited.includes(own.catalogUrl ?? '')),
    ...unowned,
  ];
  return {
    urls: [...new Set(pointers.flatMap(({ own }) => own.catalogUrl ?? []))],
    awaited,
    names: [...new Set(pointers.map(it => it.requested ?? it.entityRef))],
    tenants: [...new Set(pointers.map(laneOf))],
  };
}

/** How long a component waits for its file's turn, and then for its answer, before it is made from annotations. */
const FIRST_READ_GRACE_MS = 5_000;
/** The least time between two reads of a file. */
const MIN_INTERVAL_MS = 2_000;
const SLOW_MS = 10_000;

interface Reading {
  etag?: string;
  failures: number;
  finishedAt: number;
  pace: Job['pace'];
  /** Absent while a read is queued or running. */
  next?: { timer: NodeJS.Timeout; at: number };
  /** Present while a read is queued. */
  job?: Job;
  /** Present until something is stored for the file. */
  grace?: NodeJS.Timeout;
}

export interface CatalogFilesOptions {
  reader: CatalogFileReader;
  stored: StoredMap<StoredFile>;
  refreshMs: number;
  /** Why the catalog would refuse the entity, if it would. */
  validate(entity: Entity): Promise<string | undefined>;
  onChange(entityRefs: Iterable<string>): void;
}

/** Keeps the last good version of every catalog-info file that a component uses. */
export class CatalogFiles {
  readonly #users = new SetMap<string>();
  readonly #uses = new Map<string, Use>();
  readonly #readings = new Map<string, Reading>();
  readonly #hosts = new Map<string, HostQueue>();
  readonly #unused: UnusedFiles;

  constructor(private readonly options: CatalogFilesOptions) {
    const { stored, reader, onChange } = options;
    for (const [url, file] of [...stored.values])
      stored.set(url, confined(file, url, reader.rules));
    this.#unused = new UnusedFiles(stored, () => onChange([]));
  }

  get files(): ReadonlyMap<string, CatalogFile> {
    return this.options.stored.values;
  }

  /** The files that a component uses, as far as it may know them. */
  shownTo(entityRef: string): ReadonlyMap<string, CatalogFile> {
    const use = this.#uses.get(entityRef);
    return new Map(
      use?.urls.flatMap(url => {
        const file = this.options.stored.values.get(url);
        return file ? [[url, asShownTo(file, use.names)] as const] : [];
      }),
    );
  }

  /** Sets the files that a component uses. Returns whether those that it awaits have a result yet. */
  use(entityRef: string, use: Use): boolean {
    const { urls, tenants } = use;
    for (const url of this.#uses.get(entityRef)?.urls ?? [])
      this.#users.delete(url, entityRef);
    if (urls.length > 0) this.#uses.set(entityRef, use);
    else this.#uses.delete(entityRef);
    for (const url of urls) {
      this.#users.add(url, entityRef);
      const reading = this.#readings.get(url);
      if (!reading) this.#begin(url);
      else if (reading.job) this.#queueOf(url).add(reading.job, tenants);
    }
    return use.awaited.every(url => this.options.stored.values.has(url));
  }

  /** A workload that changed probably came with a commit, so its file is read again soon. */
  refreshSoon(entityRef: string): void {
    for (const url of this.#uses.get(entityRef)?.urls ?? []) {
      const reading = this.#readings.get(url);
      if (reading?.next)
        this.#schedule(url, reading, reading.finishedAt + MIN_INTERVAL_MS);
    }
  }

  /** Stops reading the files that no component uses any more. */
  prune(): void {
    const known = [...this.files.keys(), ...this.#readings.keys()];
    const unused = [...new Set(known)].filter(url => !this.#users.has(url));
    for (const url of unused) this.#end(url);
    this.#unused.keep(unused);
  }

  stop(): void {
    for (const url of this.#readings.keys()) this.#end(url);
    this.#unused.stop();
  }

  #begin(url: string): void {
    const reading: Reading = { failures: 0, finishedAt: 0, pace: 'unknown' };
    this.#readings.set(url, reading);
    this.#unused.reclaim(url);
    if (!this.options.stored.values.has(url)) {
      this.#sayAfterGrace(
        url,
        reading,
        "has not been read yet: it had to wait in Capstan's queue behind other files",
        "If this lasts, correct or remove your team's catalog-urls that do not answer.",
      );
    }
    this.#enqueue(url, reading);
  }

  #sayAfterGrace(url: string, reading: Reading, fault: string, fix: string) {
    clearTimeout(reading.grace);
    reading.grace = setTimeout(() => {
      reading.grace = undefined;
      const failure = new FileFailure(shownUrl(url), fault, fix);
      this.#record(url, withFailure(NO_FILE, url, failure));
    }, FIRST_READ_GRACE_MS);
  }

  #end(url: string): void {
    const reading = this.#readings.get(url);
    clearTimeout(reading?.next?.timer);
    clearTimeout(reading?.grace);
    if (reading?.job) this.#queueOf(url).remove(reading.job);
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
  #queueOf(url: string): HostQueue {
    const { host } = new URL(url);
    const queue =
      this.#hosts.get(host) ?? new HostQueue(() => this.#hosts.delete(host));
    this.#hosts.set(host, queue);
    return queue;
  }

  #enqueue(url: string, reading: Reading): void {
    reading.next = undefined;
    reading.job = {
      pace: reading.pace,
      run: () => this.#run(url, reading),
    };
    const tenants = this.#usesOf(url).flatMap(use => use.tenants);
    this.#queueOf(url).add(reading.job, tenants);
  }

  #usesOf(url: string): Use[] {
    return [...this.#users.get(url)].flatMap(ref => this.#uses.get(ref) ?? []);
  }

  async #run(url: string, reading: Reading): Promise<void> {
    reading.job = undefined;
    if (reading.grace) {
      const fix = 'Check that the server is up.';
      this.#sayAfterGrace(url, reading, 'has not answered yet', fix);
    }
    const startedAt = performance.now();
    const file = await this.#read(url, reading);
    if (this.#readings.get(url) !== reading) return;
    clearTimeout(reading.grace);
    reading.grace = undefined;
    if (file) this.#record(url, file);
    reading.failures = file?.failure ? reading.failures + 1 : 0;
    reading.finishedAt = performance.now();
    reading.pace = reading.finishedAt - startedAt < SLOW_MS ? 'quick' : 'slow';
    const retryMs =
      reading.failures > 0 ? MIN_INTERVAL_MS * 2 ** reading.failures : Infinity;
    const waitMs = Math.min(retryMs, this.options.refreshMs);
    this.#schedule(url, reading, reading.finishedAt + waitMs);
  }

  /** Gives `undefined` if the file has not changed. */
  async #read(url: string, reading: Reading): Promise<StoredFile | undefined> {
    const { reader, stored, validate } = this.options;
    const previous = () => stored.values.get(url) ?? NO_FILE;
    try {
      const read = await reader.read(url, reading.etag);
      if (!read) return undefined;
      const file = await nextVersion(
        url,
        withoutUnparsed(previous()),
        read,
        new Set(this.#usesOf(url).flatMap(use => use.names)),
        validate,
      );
      // An entity can be invalid for a reason outside the file, such as a processor.
      const isSound = file.invalid.length === 0 && !file.failure;
      reading.etag = isSound ? read.etag : undefined;
      return file;
    } catch (error) {
      reading.etag = undefined;
      // Any other error is the catalog's, and may repeat what it was sent.
      const failure =
        error instanceof FileFailure
          ? error
          : new ServerFailure(
              shownUrl(url),
              'could not be checked by the catalog',
              'Capstan will try again. If this lasts, check the health of the catalog.',
            );
      const isOutage = failure instanceof ServerFailure;
      const kept = isOutage ? previous() : withoutUnparsed(previous());
      return withFailure(kept, url, failure);
    }
  }

  #record(url: string, file: StoredFile): void {
    if (this.options.stored.set(url, file))
      this.options.onChange(this.#users.get(url));
  }
}
