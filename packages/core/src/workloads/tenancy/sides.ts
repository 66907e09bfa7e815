import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ComponentIndex } from '../components/ComponentIndex';
import type { Claim, Traits } from '../model';
import type { WorkloadSettings } from '../settings';
import { partiesOf, type Party } from './tenant';

/**
 * Whose an object is. It is stored, so a change of its shape needs a migration.
 *
 * @public
 */
export interface Side {
  /** Empty for what belongs to the whole cluster. */
  namespace: string;
  tenant?: string;
  /** Set when its Namespace says who the tenant is. */
  isProven?: boolean;
  /** The owner that it names, else its tenant. */
  voice?: string;
  sharedWith?: string[];
}

const asSide = ({ claim, tenant, source, voice }: Party): Side => ({
  namespace: claim.object.namespace,
  tenant,
  isProven: source === 'namespace' || undefined,
  voice,
  sharedWith: claim.own.sharedWith,
});

/**
 * Says whose objects other than workloads are, by the workloads' rules.
 *
 * @public
 */
export class Sides {
  constructor(
    private readonly index: ComponentIndex,
    private readonly settings: WorkloadSettings,
    private readonly isGroup: (ref: string) => boolean,
  ) {}

  /**
   * @param own - What the object's own annotations say.
   * @param wanted - The component that it names. A workload beside it that asks
   * for the same speaks for it too.
   */
  of(
    object: Pick<ObjectRef, 'cluster' | 'namespace'>,
    own: Pick<Traits, 'owner' | 'sharedWith'> = {},
    wanted?: string,
  ): Side {
    const claim = this.#asClaim(object, own);
    const beside = (wanted ? this.index.claimsAskingFor(wanted) : []).filter(
      it =>
        it.object.cluster === object.cluster &&
        it.object.namespace === object.namespace,
    );
    const [side] = this.ofClaims([claim, ...beside]);
    const sharedWith = [claim, ...beside].flatMap(
      it => it.own.sharedWith ?? [],
    );
    return sharedWith.length > 0 ? { ...side, sharedWith } : side;
  }

  ofClaims(claims: Claim[]): Side[] {
    return partiesOf(claims, this.settings, this.isGroup).map(asSide);
  }

  #asClaim(
    { cluster, namespace }: Pick<ObjectRef, 'cluster' | 'namespace'>,
    own: Traits,
  ): Claim {
    const object = { cluster, namespace, kind: '', name: '' };
    return {
      entityRef: '',
      object,
      createdAt: '',
      linkedBy: 'annotation',
      own,
      inherited: this.index.inheritanceOf(object).traits,
      defaults: { owner: '' },
      matchLabels: {},
      problems: [],
    };
  }
}
