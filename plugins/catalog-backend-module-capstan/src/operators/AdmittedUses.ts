import type { EntityNames } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  admitUse,
  stableJson,
  type AdmittedUse,
  type ClaimRule,
} from '@capstan-gitops/core';
import type { CrdUses } from './CrdUses';

interface Admitted {
  uses: AdmittedUse[];
  owner?: string;
}

/** Each component's uses of CRDs, without those that other teams' instances claim for it. */
export class AdmittedUses {
  readonly #byRef = new Map<string, Admitted>();
  readonly #dirty: Set<string>;

  constructor(
    private readonly names: EntityNames,
    private readonly rules: ClaimRule[],
    private readonly known: CrdUses,
  ) {
    this.#dirty = new Set(known.refs());
  }

  get(entityRef: string): Admitted {
    return this.#byRef.get(entityRef) ?? { uses: [] };
  }

  mark(entityRef: string): void {
    this.#dirty.add(entityRef);
  }

  async update(touch: (entityRef: string) => void): Promise<void> {
    for (const ref of await this.names.changedRefs()) this.#dirty.add(ref);
    const refs = [...this.#dirty];
    if (refs.length === 0) return;
    const { rules } = this;
    const decided = await this.names.decide(
      names =>
        refs.map((entityRef): Admitted => {
          const claimed = this.known.get(entityRef);
          if (claimed.length === 0) return { uses: [] };
          const holder = names.owningTeamOf(entityRef);
          const uses = claimed.flatMap(
            use => admitUse(use, { entityRef, holder }, names, rules) ?? [],
          );
          return uses.length > 0 ? { uses, owner: holder?.owner } : { uses };
        }),
      refs,
    );
    refs.forEach((ref, at) => {
      this.#dirty.delete(ref);
      if (stableJson(decided[at]) === stableJson(this.get(ref))) return;
      if (decided[at].uses.length > 0) this.#byRef.set(ref, decided[at]);
      else this.#byRef.delete(ref);
      touch(ref);
    });
  }
}
