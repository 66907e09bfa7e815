import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { PublishedHold } from '@capstan-gitops/backstage-plugin-capstan-node';
import type {
  ApiDefinition,
  CatalogFile,
  ComponentFacts,
  CrdUse,
  Declaration,
  KnownCrd,
  Occupancy,
  OperatorFacts,
  Tenure,
} from '@capstan-gitops/core';
import type {
  KnownRegistration,
  MicrofrontendFacts,
} from '@capstan-gitops/core/microfrontends';
import type { Knex } from 'knex';
import type { LossRecord } from '../removal/ClusterLosses';
import { JsonTable } from './JsonTable';

export interface KnownObject {
  object: ObjectRef;
  declaration: Declaration;
}

/** The fields beside the file's own are absent in rows that earlier releases wrote. */
export interface StoredFile extends CatalogFile {
  /** By entity ref: the other files that the entity came through or pulled in. */
  sources?: Record<string, string[]>;
  /** What the latest read found, whether or not it could be used. */
  named?: string[];
  /** The failure as it is told to a component that the file does not define. */
  outsiderMessage?: string;
  /** When the last component stopped using it, in milliseconds since 1970. */
  unusedSince?: number;
}

export interface StoredDefinition {
  /** The cluster and revision that it was made from. Absent if no read has succeeded. */
  source?: string;
  definition: ApiDefinition;
}

export interface KnownCluster {
  /** Of the Namespaces that identify it, by name. */
  uids: Record<string, string>;
  losses: LossRecord;
}

export interface Tombstone {
  createdAt: string;
  goneAt: number;
}

export interface StoredOccupancy extends Occupancy {
  by: 'operators' | 'microfrontends';
}

/** What each feature knows about an entity. */
export interface EntityFacts {
  workloads?: ComponentFacts;
  operators?: OperatorFacts;
  microfrontends?: MicrofrontendFacts;
}

/** What the writer last asked of the catalog. An empty record means that a removal is under way. */
export interface LedgerRecord {
  revision?: string;
  facts?: EntityFacts;
}

export function openTables(knex: Knex) {
  return {
    /** The last known workloads and Namespaces, by object key. */
    objects: new JsonTable<KnownObject>(knex, 'capstan_objects'),
    /** Which team has each name, by entity ref. */
    names: new JsonTable<Tenure>(knex, 'capstan_names'),
    /** The names that operators and microfrontends have, by entity ref. */
    occupancies: new JsonTable<StoredOccupancy>(knex, 'capstan_occupancies'),
    /** By URL. */
    files: new JsonTable<StoredFile>(knex, 'capstan_files'),
    /** By entity ref. */
    ledger: new JsonTable<LedgerRecord>(knex, 'capstan_entities'),
    /** By entity ref. */
    unknownOwners: new JsonTable<true>(knex, 'capstan_unknown_owners'),
    /** The last known CRDs, by cluster and name. */
    crds: new JsonTable<KnownCrd>(knex, 'capstan_crds'),
    /** By the API's ref. */
    definitions: new JsonTable<StoredDefinition>(knex, 'capstan_definitions'),
    /** By the component's ref. */
    uses: new JsonTable<CrdUse[]>(knex, 'capstan_crd_uses'),
    /** The last known classes, MicroFrontends and WebComponents, by object key. */
    registrations: new JsonTable<KnownRegistration>(
      knex,
      'capstan_registrations',
    ),
    /** By name. */
    clusters: new JsonTable<KnownCluster>(knex, 'capstan_clusters'),
    /** By cluster. */
    holds: new JsonTable<PublishedHold>(knex, 'capstan_holds'),
    /** The id of the hold that was last confirmed, by cluster. Any replica writes it. */
    confirmations: new JsonTable<string>(knex, 'capstan_confirmations'),
    /** Objects that went lately, by object key. */
    tombstones: new JsonTable<Tombstone>(knex, 'capstan_tombstones'),
  };
}

export type Tables = ReturnType<typeof openTables>;
