import type { CatalogFile } from '@capstan-gitops/core';

/** A row of `capstan_files`. Rows that earlier releases wrote lack these fields. */
export interface StoredFile extends CatalogFile {
  /** By entity ref: the other files that the entity came through or pulled in. */
  sources?: Record<string, string[]>;
  /** The entity refs that the latest read found, whether or not they could be used. */
  named?: string[];
  /** The failure as it is shown to a component that the file does not define. */
  outsiderMessage?: string;
  /** When the last component stopped using the file, in milliseconds since 1970. */
  unusedSince?: number;
}
