import type {
  LoggerService,
  UrlReaderService,
} from '@backstage/backend-plugin-api';
import type { KatalogStatus } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KatalogProblem, Target } from '@capstan-gitops/core/forms';
import type { Knex } from 'knex';

/**
 * The forms of all sources. Of two with the same name or kind, the earlier is kept.
 *
 * @public
 */
export interface FormIndex {
  /** Includes targets that have no form. It is the same array until something changes. */
  targets(): Target[];
  /** One for each document. */
  statuses(): KatalogStatus[];
  /** The errors in a document's present version. One that cannot be read has none. */
  errorsOf(document: string): KatalogProblem[];
  /** Resolves when every source has tried to read its documents once. */
  readonly firstRead: Promise<unknown>;
  /** Returns the function that unsubscribes. */
  onChange(listener: () => void): () => void;
  stop(): void;
}

/** @public */
export interface FormIndexOptions {
  /** Must have the table of {@link katalogsMigration}. Called only if a source stores something. */
  openDatabase(): Promise<Knex>;
  logger: LoggerService;
  /** Whether to log each document's errors when they change. */
  logsErrors: boolean;
  urlReader: UrlReaderService;
}
