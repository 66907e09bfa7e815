import type { PublishedHold } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Knex } from 'knex';
import { JsonTable } from './JsonTable';

const SHARED_TABLE = 'capstan_source_data';

/** The maps that have a table of their own, by source and name. All others share one. */
const OWN_TABLES: Partial<Record<string, string>> = {
  'workloads/objects': 'capstan_objects',
  'workloads/names': 'capstan_names',
  'workloads/reservations': 'capstan_occupancies',
  'workloads/files': 'capstan_files',
  'operators/crds': 'capstan_crds',
  'operators/definitions': 'capstan_definitions',
  'operators/uses': 'capstan_crd_uses',
  'microfrontends/registrations': 'capstan_registrations',
};

/** Source ids and map names. They become key prefixes, so they hold no separator or wildcard. */
export const isValidName = (name: string) => /^[a-z][a-z0-9-]*$/.test(name);

/** What the writer last asked of the catalog. An empty record means that a removal is under way. */
export interface LedgerRecord {
  revision?: string;
  /** By the id of their source. */
  facts?: Record<string, unknown>;
  /** The source that provides the entity, or null if none does. Earlier releases did not say. */
  source?: string | null;
}

export function openTables(knex: Knex) {
  return {
    /** By entity ref. */
    ledger: new JsonTable<LedgerRecord>(knex, 'capstan_entities'),
    /** By entity ref. */
    unknownOwners: new JsonTable<true>(knex, 'capstan_unknown_owners'),
    /** By cluster. */
    holds: new JsonTable<PublishedHold>(knex, 'capstan_holds'),
    /** The id of the hold that was last confirmed, by cluster. Any replica writes it. */
    confirmations: new JsonTable<string>(knex, 'capstan_confirmations'),

    open: <T>(name: string) => new JsonTable<T>(knex, name),

    /** Where a source's map is kept, and the name under which holds record its keys. */
    ofSource<T>(id: string, name: string) {
      if (!isValidName(name))
        throw new Error(`${name} is not a valid name for a map`);
      const path = `${id}/${name}`;
      const own = OWN_TABLES[path];
      if (own) return { name, table: new JsonTable<T>(knex, own) };
      const table = new JsonTable<T>(knex, SHARED_TABLE, `${path} `);
      return { name: path, table };
    },

    async dropSourcesExcept(tx: Knex.Transaction, ids: string[]) {
      const query = tx(SHARED_TABLE);
      for (const id of ids) void query.whereNot('key', 'like', `${id}/%`);
      await query.delete();
    },
  };
}

export type Tables = ReturnType<typeof openTables>;
