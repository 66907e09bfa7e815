import { objectKey } from '../../kubernetes';
import type { Claim } from '../model';
import { parseName, splitRef } from '../names';
import type { WorkloadSettings } from '../settings';
import { admitClaims } from './admission';
import { byAge, declaredOwner, effectiveOwner } from './precedence';

function renamed(
  claim: Claim,
  holder: string | undefined,
  prefix: string,
): Claim {
  const { namespace, name } = splitRef(claim.entityRef);
  const owner = splitRef(effectiveOwner(claim));
  const suffix =
    owner.namespace === 'default'
      ? owner.name
      : `${owner.namespace}-${owner.name}`;
  const entityRef = `component:${namespace}/${parseName(`${name}-${suffix}`).value}`;
  return {
    ...claim,
    entityRef,
    problems: [
      ...claim.problems,
      {
        type: 'conflict',
        object: claim.object,
        message: `${claim.entityRef} belongs to ${holder}, so this workload of ${effectiveOwner(claim)} was adopted as ${entityRef}.`,
        fix: `Set ${prefix}/component on the workload to choose its name, or to join the two.`,
      },
    ],
  };
}

/**
 * Takes all claims that want one name. Annotated workloads, else the oldest
 * adopted one, hold it; adopted workloads of other owners get a name of their own.
 */
export function separateOwners(
  wanting: Claim[],
  settings: WorkloadSettings,
): Claim[] {
  const leaders = wanting.filter(claim => !claim.follows).sort(byAge);
  const adopted = leaders.filter(claim => claim.linkedBy === 'adoption');
  if (adopted.length === 0) return wanting;

  const named = leaders.filter(claim => claim.linkedBy !== 'adoption');
  const namedAdmission = admitClaims(named, settings);
  const holder = namedAdmission.owner ?? effectiveOwner(adopted[0]);
  const holderNamespaces = new Set(
    [
      ...namedAdmission.claims,
      ...adopted.filter(claim => effectiveOwner(claim) === holder),
    ].map(claim => claim.object.namespace),
  );
  // A workload that nobody owns goes with its namesakes in the same namespace.
  const belongs = (claim: Claim) =>
    effectiveOwner(claim) === holder ||
    (!declaredOwner(claim) && holderNamespaces.has(claim.object.namespace));

  const moved = new Map(
    adopted
      .filter(claim => !belongs(claim))
      .map(claim => [
        objectKey(claim.object),
        renamed(claim, holder, settings.annotationPrefix),
      ]),
  );
  return wanting.map(claim => {
    const leader = claim.follows ? moved.get(claim.follows) : undefined;
    if (leader) return { ...claim, entityRef: leader.entityRef };
    return moved.get(objectKey(claim.object)) ?? claim;
  });
}
