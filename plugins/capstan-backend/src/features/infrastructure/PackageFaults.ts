import type {
  GroupKind,
  PackageFault,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { isSameJson } from '@capstan-gitops/core';
import { LRUCache } from 'lru-cache';
import type { SharedServices } from '../../services/SharedServices';

/** Tenants can name any Composition. */
const MAX_ASKED = 1_000;

type Need = { cluster: string; kind?: GroupKind; composition?: string };

/** Remembers which packages trees have needed, so that a change of any other costs nothing. */
export class PackageFaults {
  readonly #asked = new LRUCache<string, { need: Need; fault?: PackageFault }>({
    max: MAX_ASKED,
  });
  readonly stop: () => void;

  constructor(
    private readonly services: Pick<SharedServices, 'mirror' | 'operators'>,
    private readonly onChange: (clusters: string[]) => void,
  ) {
    const unsubscribes = [
      services.operators.onChange(it => it.isOperatorPart && this.#review()),
      services.mirror.onSourcesChange(() => this.#review()),
    ];
    this.stop = () => unsubscribes.forEach(it => it());
  }

  /** A package that is down, among the one that serves the kind and the Composition's functions. */
  of(need: Need): PackageFault | undefined {
    const key = JSON.stringify(need);
    const fault = this.#find(need);
    if (!this.#asked.get(key)) this.#asked.set(key, { need, fault });
    return fault;
  }

  #review(): void {
    const clusters = new Set<string>();
    for (const asked of this.#asked.values()) {
      const fault = this.#find(asked.need);
      if (!isSameJson(fault, asked.fault)) clusters.add(asked.need.cluster);
      asked.fault = fault;
    }
    if (clusters.size > 0) this.onChange([...clusters]);
  }

  #find({ cluster, ...need }: Need): PackageFault | undefined {
    return this.services.operators.packageFaults(cluster, need)[0];
  }
}
