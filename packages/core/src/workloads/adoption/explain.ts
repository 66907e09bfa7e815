import { qualifiedKind } from '../../kubernetes';
import { statementsOn } from '../components/precedence';
import type { Claim, NameRule, Origin } from '../model';
import { splitRef } from '../names';

const RULES: Record<NameRule, string> = {
  name: 'It has the name of the workload.',
  label: "It is named by the workload's labels.",
  prefix: "It is named by what its workloads' names have in common.",
  release: 'It is named after its release, app.kubernetes.io/instance.',
  delivery: 'It is named after what delivers its service.',
  namespace: 'It is named after its namespace, which holds nothing else.',
  sibling: 'An annotated workload of the same service names it.',
  instance: 'It is named after the instance of a definition.',
  made: 'It is named by a workload that the instance has made.',
  kept: 'It keeps the name that the service had before.',
  found: "A registered component's selector finds this service.",
};

function placeOf({ object, deliveredBy }: Claim, on: Origin['on']): string {
  if (on === 'namespace') return `Namespace ${object.namespace}`;
  const holder = (on === 'delivery' && deliveredBy) || object;
  return `${qualifiedKind(holder)} ${holder.name}`;
}

/** Why a workload's component has its name, in a sentence or two. */
export function explainName(claim: Claim): string {
  const { namedBy, linkedBy, requested, follows, origins } = claim;
  if (follows) return `It goes with ${follows.split('/').slice(-2).join(' ')}.`;
  const taken = requested
    ? ` The name ${splitRef(requested).name} is taken by another team or System.`
    : '';
  const { deliveredBy, entityRef } = claim;
  const { name } = splitRef(requested ?? entityRef);
  // A service's database may be delivered by another object than the one that names it.
  if (namedBy === 'delivery' && deliveredBy?.name.includes(name))
    return `It is named after ${placeOf(claim, 'delivery')}, which delivers it.${taken}`;
  if (namedBy) return RULES[namedBy] + taken;
  if (linkedBy === 'terasky') return `The TeraSky mode names it.${taken}`;
  const place = placeOf(claim, origins?.component?.on ?? 'workload');
  return `It is named by an annotation of ${place}.${taken}`;
}

/** Why a component that is made from these claims, oldest first, has its owner. */
export function explainOwner(claims: Claim[], owner: string): string {
  const { claim, inherited } =
    statementsOn('owner', claims).find(it => it.value === owner) ?? {};
  if (!claim) {
    return claims.some(it => it.object.namespace === splitRef(owner).name)
      ? 'Nothing names an owner, so it is the Group named like the namespace.'
      : 'Nothing names an owner, so it is the default one.';
  }
  const { on, label } = claim.origins?.owner ?? {};
  const place = placeOf(claim, inherited ? 'namespace' : (on ?? 'workload'));
  return `The owner comes from ${label ? `the label ${label}` : 'an annotation'} of ${place}.`;
}
