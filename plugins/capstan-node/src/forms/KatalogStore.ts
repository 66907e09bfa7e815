import type {
  LoggerService,
  UrlReaderService,
} from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import type { KatalogStatus } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  describeKatalogProblem,
  findTargetClashes,
  parseKatalog,
  type Katalog,
  type KatalogProblem,
  type Target,
} from '@capstan-gitops/core/forms';
import type { Knex } from 'knex';
import { isDeepStrictEqual } from 'node:util';
import type { FormsConfig } from '../config/forms';
import { katalogFiles, type KatalogFile } from './katalogFiles';
import { unusedSettings } from './unusedSettings';
import { KatalogMemory, type KatalogVersion } from './KatalogMemory';

/** What is left of an entity's name after the template's prefix. */
const TEMPLATE_NAME = /^(?=.{1,55}$)[a-z0-9]+([._-][a-z0-9]+)*$/i;

/** After a file could not be read. */
const RETRY_MS = 10_000;

interface Entry {
  file: KatalogFile;
  good?: KatalogVersion & { katalog: Katalog; isStored: boolean };
  /** What the last reading gave, good or not. */
  bytes?: Buffer;
  errors: KatalogProblem[];
  isRead: boolean;
  timer?: NodeJS.Timeout;
}

/** @public */
export interface KatalogStoreOptions {
  config: FormsConfig;
  /** With the table of {@link katalogsMigration}. Not called without a Katalog. */
  openDatabase(): Promise<Knex>;
  /** Hears of each file's errors when they change. */
  logger?: LoggerService;
  urlReader: UrlReaderService;
}

/**
 * The configured Katalogs as they are now, or as they last were when good.
 *
 * @public
 */
export class KatalogStore {
  /** Returns with what is stored, and reads the files from then on. */
  static async start(options: KatalogStoreOptions): Promise<KatalogStore> {
    const files = katalogFiles(options.config, options.urlReader);
    const knex = files.length > 0 ? await options.openDatabase() : undefined;
    const store = new KatalogStore(
      files,
      options.config.targets,
      knex && new KatalogMemory(knex),
      options.logger,
    );
    for (const entry of store.#entries) await store.#recall(entry);
    store.#combine();
    store.#firstReading = Promise.all(
      store.#entries.map(entry => store.#follow(entry)),
    );
    return store;
  }

  readonly #entries: Entry[];
  readonly #settings: FormsConfig['targets'];
  readonly #memory?: KatalogMemory;
  readonly #logger?: LoggerService;
  readonly #listeners = new Set<() => void>();
  #firstReading?: Promise<unknown>;
  #targets: Target[] = [];
  #statuses: KatalogStatus[] = [];
  #isStopped = false;

  private constructor(
    files: KatalogFile[],
    settings: FormsConfig['targets'],
    memory?: KatalogMemory,
    logger?: LoggerService,
  ) {
    this.#settings = settings;
    this.#memory = memory;
    this.#logger = logger;
    this.#entries = files.map(file => ({ file, errors: [], isRead: false }));
  }

  /** With and without a form. A target is the same object until its file changes. */
  targets(): Target[] {
    return this.#targets;
  }

  statuses(): KatalogStatus[] {
    return this.#statuses;
  }

  /** The errors in a file's present text. A file that cannot be read has none. */
  faultsOf(file: string): KatalogProblem[] {
    const entry = this.#entries.find(it => it.file.name === file);
    return entry?.bytes ? entry.errors : [];
  }

  /** Resolves when each file has been tried once. */
  async settled(): Promise<void> {
    await this.#firstReading;
  }

  /** Returns the function that unsubscribes. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  stop(): void {
    this.#isStopped = true;
    for (const { timer } of this.#entries) clearTimeout(timer);
  }

  async #recall(entry: Entry): Promise<void> {
    const stored = await this.#memory?.get(entry.file.id);
    if (!stored) return;
    const katalog = parseKatalog(entry.file.name, stored.bytes);
    if (katalog.errors.length === 0)
      entry.good = { ...stored, katalog, isStored: true };
  }

  async #follow(entry: Entry): Promise<void> {
    const { good, errors, isRead } = entry;
    await this.#read(entry);
    if (this.#isStopped) return;
    await this.#remember(entry);
    if (
      !isRead ||
      entry.good !== good ||
      !isDeepStrictEqual(entry.errors, errors)
    ) {
      this.#combine();
      for (const listener of this.#listeners) listener();
    }
    const { intervalMs } = entry.file;
    const pauseMs = entry.bytes ? intervalMs : Math.min(intervalMs, RETRY_MS);
    if (!this.#isStopped)
      entry.timer = setTimeout(() => this.#follow(entry), pauseMs);
  }

  async #read(entry: Entry): Promise<void> {
    const { name } = entry.file;
    try {
      const bytes = await entry.file.read();
      if (entry.bytes?.equals(bytes)) return;
      const katalog = parseKatalog(name, bytes);
      entry.bytes = bytes;
      entry.errors = katalog.errors;
      if (katalog.errors.length === 0 && !entry.good?.bytes.equals(bytes))
        entry.good = {
          bytes,
          katalog,
          loadedAt: new Date().toISOString(),
          isStored: false,
        };
    } catch (error) {
      entry.bytes = undefined;
      entry.errors = [
        {
          file: name,
          key: '',
          message: `The file cannot be read: ${toError(error).message}`,
        },
      ];
    } finally {
      entry.isRead = true;
    }
  }

  /** A failure is made up for after the next reading. */
  async #remember({ file, good }: Entry): Promise<void> {
    if (!good || good.isStored) return;
    try {
      await this.#memory?.set(file.id, good);
      good.isStored = true;
    } catch (error) {
      this.#logger?.warn(
        `${file.name} could not be stored: ${toError(error).name}`,
      );
    }
  }

  #combine(): void {
    const earlier = this.#statuses;
    const targets: Target[] = [];
    this.#statuses = this.#entries.map(({ file, good, errors, isRead }) => {
      const refusals: KatalogProblem[] = [];
      const names: string[] = [];
      for (const target of good?.katalog.targets ?? []) {
        const faults = [
          ...findTargetClashes([...targets, target]),
          ...nameFaults(target),
        ];
        refusals.push(...faults);
        if (faults.length > 0) continue;
        targets.push(target);
        if (target.served) names.push(target.name);
      }
      const unread =
        good || isRead
          ? []
          : [{ file: file.name, message: 'The file has not been read yet' }];
      const state = errors.length === 0 ? 'live' : 'stale';
      return {
        file: file.name,
        state: good ? state : 'failed',
        loadedAt: good?.loadedAt,
        targets: names,
        errors: [...unread, ...errors, ...refusals],
        warnings: good?.katalog.warnings ?? [],
      };
    });
    this.#targets = targets;
    // Until every file has loaded, any of them may hold the target.
    if (this.#entries.every(it => it.good))
      for (const status of this.#statuses)
        status.warnings = [
          ...status.warnings,
          ...unusedSettings(this.#settings, targets, status.file),
        ];

    this.#statuses.forEach(({ errors }, index) => {
      if (
        !this.#entries[index].isRead ||
        isDeepStrictEqual(errors, earlier[index]?.errors)
      )
        return;
      for (const error of errors)
        this.#logger?.error(describeKatalogProblem({ key: '', ...error }));
    });
  }
}

function nameFaults({
  name,
  served,
  file,
  key,
  line,
}: Target): KatalogProblem[] {
  if (!served || TEMPLATE_NAME.test(name)) return [];
  const message =
    'A target must be at most 55 letters and digits, which single dashes, dots or underscores may separate';
  return [{ file, key: `${key}.serve.target`, line, message }];
}
