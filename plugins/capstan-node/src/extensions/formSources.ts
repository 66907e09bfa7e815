import {
  createExtensionPoint,
  type LoggerService,
  type UrlReaderService,
} from '@backstage/backend-plugin-api';
import type { KatalogProblem, Target } from '@capstan-gitops/core/forms';

/**
 * A file or a cluster object that defines forms.
 *
 * @public
 */
export interface FormDocument {
  /** Shown beside its errors, and the `file` of its targets. Unique among all sources. */
  name: string;
  /** Its last good version. Keep a target the same object until it changes. */
  loaded?: { targets: Target[]; warnings: KatalogProblem[]; loadedAt?: string };
  /** What is wrong with its present version. */
  errors: KatalogProblem[];
  /** Why its present version cannot be read, as a sentence. */
  readError?: string;
}

/** @public */
export interface StoredDocument {
  bytes: Buffer;
  loadedAt: string;
}

/**
 * Keeps what a source last knew, in the plugin's database. All sources and
 * replicas share the keys, so start yours with the source's id.
 *
 * @public
 */
export interface FormStorage {
  get(key: string): Promise<StoredDocument | undefined>;
  /** Never rejects. It logs a failure, and gives false. */
  set(key: string, document: StoredDocument): Promise<boolean>;
}

/** @public */
export interface FormSourceContext {
  storage: FormStorage;
  urlReader: UrlReaderService;
  logger: LoggerService;
  /** Call it whenever `documents` has a new answer. */
  changed(): void;
}

/** @public */
export interface RunningFormSource {
  /** A form that is left out is removed, so keep the last known ones through an outage. */
  documents(): FormDocument[];
  /** Resolves once stored documents have been compared with the real ones, or that has failed. */
  firstRead?: Promise<unknown>;
  stop?(): void;
}

/**
 * Says which forms exist, and their fields.
 *
 * @public
 */
export interface FormSource {
  readonly id: string;
  /**
   * Resolves as soon as the last known forms are loaded. The backend plugin calls it
   * once, and the catalog module each time that its replica becomes the leader.
   */
  start(context: FormSourceContext): Promise<RunningFormSource>;
}

/** @public */
export interface CapstanFormSourcesExtensionPoint {
  addFormSource(source: FormSource): void;
}

/**
 * Lets a module of the `capstan` plugin add forms. A catalog in the same process
 * makes their Templates.
 *
 * @public
 */
export const capstanFormSourcesExtensionPoint =
  createExtensionPoint<CapstanFormSourcesExtensionPoint>({
    id: 'capstan.form-sources',
  });
