import { FLUX_KINDS } from '../kinds';
import { fluxProvider } from '../provider';

/** Holds objects as the mirror does, and answers the provider's reads. */
export class Fleet {
  readonly #held = new Map();
  readonly workloads = [];

  constructor(
    objects = [],
    private readonly hubs = [],
  ) {
    this.put(...objects);
  }

  put(...objects) {
    return this.putIn('staging', ...objects);
  }

  /** Gives what is kept of the last object. */
  putIn(cluster: string, ...objects) {
    let object;
    for (const raw of objects) {
      const kind = FLUX_KINDS.find(it => it.kind === raw.kind);
      const { namespace, name } = raw.metadata;
      const key = [cluster, raw.kind, namespace, name].join(' ');
      const held = this.#held.get(key)?.object;
      const read = held ? kind.reproject(raw, held) : kind.project(raw);
      object = JSON.parse(JSON.stringify(read));
      this.#held.set(key, { cluster, kind, object });
    }
    return object;
  }

  readonly objects = {
    get: ({ kind }, { cluster, namespace, name }) =>
      this.#held.get([cluster, kind, namespace, name].join(' '))?.object,
    find: (kind, key) =>
      [...this.#held.values()].filter(
        it => it.kind === kind && kind.keysOf(it.object).includes(key),
      ),
    workload: ({ kind, name }) =>
      this.workloads.find(it => it.kind === kind && it.name === name),
  };

  read(workload) {
    return fluxProvider({ hubs: this.hubs }).read(workload, this.objects);
  }
}
