import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { isOfWorkload, type Claim } from '../model';
import { kindOfRef, parseName, splitRef } from '../names';
import type { WorkloadSettings } from '../settings';
import { groupNamedLikeNamespace, type Claimant } from './tenant';

const teamOf = ({ namedOwner, claim }: Claimant) =>
  namedOwner ?? claim.defaults.owner;

/**
 * `NAME-OWNER`, and should that be taken too, `NAME-OWNER-2` and so on. Entity
 * names depend on it, so it must never change.
 *
 * @param system - Takes the owner's place, if the name is taken by the same team.
 */
export function alternativeName(
  claimant: Claimant,
  attempt: number,
  system?: string,
): string {
  const { namespace, name } = splitRef(
    claimant.claim.requested ?? claimant.claim.entityRef,
  );
  const team = splitRef(system ?? teamOf(claimant));
  const parts = [
    name,
    ...(team.namespace === 'default' ? [] : [team.namespace]),
    team.name,
    ...(attempt > 1 ? [attempt] : []),
  ];
  const kind = kindOfRef(claimant.claim.entityRef);
  return `${kind}:${namespace}/${parseName(parts.join('-')).value}`;
}

/** Explains an alternative name. It omits the other team, whose edits would else rewrite this entity. */
export function nameTakenProblem(
  claim: Claim,
  settings: WorkloadSettings,
): Problem {
  const { object, entityRef, requested, linkedBy, tenant } = claim;
  const prefix = settings.annotationPrefix;
  const name = entityRef.replace(/^\w+:(default\/)?/, '');
  const why =
    tenant && tenant === groupNamedLikeNamespace(claim, settings)
      ? ` It counts as ${tenant}'s because its Namespace has that name.`
      : '';
  return {
    type: 'name-taken',
    object,
    annotation: linkedBy === 'annotation' ? `${prefix}/component` : undefined,
    message: `The name ${requested} went to another team${linkedBy === 'adoption' ? ' or System' : ''}, so this ${isOfWorkload(claim) ? 'workload' : 'instance'} is ${entityRef}.${why}`,
    fix:
      kindOfRef(entityRef) === 'resource'
        ? `Refer to it as ${entityRef}. If it is that team's, correct ${prefix}/owner on it or its Namespace.`
        : `Set ${prefix}/component to ${name} or another name. If it is that team's, correct ${prefix}/owner on it or its Namespace. To run one component together, each team names the other in ${prefix}/shared-with.`,
  };
}
