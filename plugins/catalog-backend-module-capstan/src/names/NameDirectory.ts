import type { Entity } from '@backstage/catalog-model';
import type {
  Claim,
  TenantIndex,
  NameRecords,
  WorkloadSettings,
} from '@capstan-gitops/core';
import type { CatalogAnswers } from './CatalogAnswers';
import type { ReservedNames } from './ReservedNames';

/** All that says who has an entity name. The workloads' source keeps it for every source. */
export interface NameDirectory {
  settings: WorkloadSettings & { auditSeconds: number };
  answers: CatalogAnswers;
  reserved: ReservedNames;
  nameRecords: NameRecords;
  components: {
    index: TenantIndex;
    isListing(cluster: string): boolean;
    /** Returns the function that unsubscribes. */
    onChange(listener: (entityRef: string) => void): () => void;
    /** The entity that workloads provide and, if a file only brings it along, the file's workload. */
    sourceOf(entityRef: string): { entity?: Entity; broughtBy?: Claim };
  };
  /**
   * Calls the listener when a name may have changed hands, with the id of the source
   * that has reserved or released it, if one has. Returns the function that unsubscribes.
   */
  onChange(listener: (entityRef: string, by?: string) => void): () => void;
}
