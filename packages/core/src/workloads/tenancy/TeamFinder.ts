import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ComponentIndex } from '../components/ComponentIndex';
import type { Claim, Traits } from '../model';
import type { WorkloadSettings } from '../settings';
import { claimantsOf, type Claimant } from './tenant';

/** The team that an object belongs to. It is stored, so a change of its shape needs a migration. */
export interface ObjectTeam {
  /** Empty for what belongs to the whole cluster. */
  namespace: string;
  tenant?: string;
  /** Set when the tenant is the owner of its Namespace. */
  isProven?: boolean;
  /** The owner that the object names. Default: its tenant. */
  voice?: string;
  sharedWith?: string[];
}

const toTeam = ({
  claim,
  tenant,
  source,
  namedOwner,
}: Claimant): ObjectTeam => ({
  namespace: claim.object.namespace,
  tenant,
  isProven: source === 'namespace' || undefined,
  voice: namedOwner,
  sharedWith: claim.own.sharedWith,
});

/** Finds the team of an object that is not a workload, by the rules for workloads. */
export class TeamFinder {
  constructor(
    private readonly index: ComponentIndex,
    private readonly settings: WorkloadSettings,
    private readonly isGroup: (ref: string) => boolean,
  ) {}

  /**
   * @param own - What the object's own annotations say.
   * @param wanted - The component that it names. The annotations of workloads in its
   * namespace that ask for the same component count for it too.
   */
  of(
    { cluster, namespace }: Pick<ObjectRef, 'cluster' | 'namespace'>,
    own: Pick<Traits, 'owner' | 'sharedWith'> = {},
    wanted?: string,
  ): ObjectTeam {
    const object = { cluster, namespace, kind: '', name: '' };
    const claim: Claim = {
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
    const beside = (wanted ? this.index.claimsAskingFor(wanted) : []).filter(
      it => it.object.cluster === cluster && it.object.namespace === namespace,
    );
    const [team] = this.ofClaims([claim, ...beside]);
    const sharedWith = [claim, ...beside].flatMap(
      it => it.own.sharedWith ?? [],
    );
    return sharedWith.length > 0 ? { ...team, sharedWith } : team;
  }

  ofClaims(claims: Claim[]): ObjectTeam[] {
    return claimantsOf(claims, this.settings, this.isGroup).map(toTeam);
  }
}
