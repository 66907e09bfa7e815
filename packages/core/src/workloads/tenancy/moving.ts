import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Claim } from '../model';
import { parseName, splitRef } from '../names';
import type { Party } from './tenant';

const teamOf = ({ voice, claim }: Party) => voice ?? claim.defaults.owner;

/**
 * `NAME-OWNER`, and should that be taken too, `NAME-OWNER-2` and so on. Entity
 * names depend on it, so it must never change.
 */
export function nameInstead(party: Party, attempt: number): string {
  const { namespace, name } = splitRef(
    party.claim.requested ?? party.claim.entityRef,
  );
  const team = splitRef(teamOf(party));
  const parts = [
    name,
    ...(team.namespace === 'default' ? [] : [team.namespace]),
    team.name,
    ...(attempt > 1 ? [attempt] : []),
  ];
  return `component:${namespace}/${parseName(parts.join('-')).value}`;
}

/** Why a claim is on another entity than it asked for. It names no team, so that none can change it. */
export function nameTaken(claim: Claim, prefix: string): Problem {
  const { object, entityRef, requested, linkedBy } = claim;
  return {
    type: 'name-taken',
    object,
    annotation: linkedBy === 'annotation' ? `${prefix}/component` : undefined,
    message: `Another team had the name ${requested} first, so this workload is ${entityRef}.`,
    fix: `Set ${prefix}/component to ${entityRef.replace(/^component:(default\/)?/, '')} or another name. To run one component together, each team names the other in ${prefix}/shared-with.`,
  };
}
