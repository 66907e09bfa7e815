import { isKind } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../../collections';
import {
  equalTo,
  keyInNamespace,
  matchesSelector,
  objectKey,
  withGroup,
  type StringMap,
} from '../../kubernetes';
import type { IndexedWorkload } from '../annotations/readWorkload';
import { trackingApplication } from '../annotations/stock';
import { byAge } from '../components/precedence';
import { targetOrSelf } from '../declaration';
import type { Claim } from '../model';
import type { WorkloadSettings } from '../settings';
import { adoptWorkloads } from './adoptWorkloads';

const pairsOf = (labels: StringMap) =>
  Object.entries(labels).map(([key, value]) => `${key}=${value}`);

const keyOf = ({ object }: IndexedWorkload) => keyInNamespace(object);

function following(
  leader: Claim,
  { object, declaration, claim, problems }: IndexedWorkload,
  settings: WorkloadSettings,
): Claim {
  return {
    entityRef: leader.entityRef,
    object,
    createdAt: declaration.createdAt,
    linkedBy: 'adoption',
    environment: leader.environment,
    own: {},
    inherited: {},
    defaults: leader.defaults,
    matchLabels: claim?.matchLabels ?? {},
    argoApplication: trackingApplication(
      declaration,
      withGroup(object, settings),
    ),
    follows: objectKey(leader.object),
    problems,
  };
}

/** Finds the workloads whose pods a selector matches. */
function podSelector(workloads: IndexedWorkload[]) {
  const byLabel = new SetMap<IndexedWorkload>();
  for (const workload of workloads)
    for (const pair of pairsOf(workload.declaration.podLabels))
      byLabel.add(pair, workload);
  return (selector: StringMap) => {
    const [fewest = []] = pairsOf(selector)
      .map(pair => byLabel.get(pair))
      .sort((a, b) => a.size - b.size);
    const wanted = equalTo(selector);
    return [...fewest].filter(it =>
      matchesSelector(wanted, it.declaration.podLabels),
    );
  };
}

/**
 * The claims that adoption gives the workloads of one namespace, by `keyInNamespace`.
 * A Service goes with the workload that it selects, or whose primary it does, and a Deployment with the
 * Rollout that borrows its pod template.
 */
export function adoptNamespace(
  all: IndexedWorkload[],
  environment: string | undefined,
  settings: WorkloadSettings,
): Map<string, Claim> {
  const { services = [], workloads = [] } = Object.groupBy(all, it =>
    isKind(it.object, 'Service') ? 'services' : 'workloads',
  );
  const borrowers = Map.groupBy(workloads, ({ object, declaration, claim }) =>
    claim && declaration.workloadRef
      ? keyInNamespace({
          ...object,
          group: undefined,
          ...declaration.workloadRef,
        })
      : undefined,
  );
  const borrowersOf = (it: IndexedWorkload) =>
    it.claim?.linkedBy === 'adoption' && !it.declaration.workloadRef
      ? borrowers.get(keyOf(it))
      : undefined;

  const leads = workloads.filter(it => !borrowersOf(it));
  const claims = new Map(
    adoptWorkloads(leads, environment, settings).map(
      claim => [keyInNamespace(claim.object), claim] as const,
    ),
  );
  const claimOf = (it: IndexedWorkload) => claims.get(keyOf(it)) ?? it.claim;
  const leaderOf = (workload: IndexedWorkload) =>
    (borrowersOf(workload) ?? [workload])
      .flatMap(it => claimOf(it) ?? [])
      .sort(byAge)
      .slice(0, 1);

  for (const it of workloads.filter(borrowersOf))
    claims.set(keyOf(it), following(leaderOf(it)[0], it, settings));
  const selectedBy = podSelector(workloads);
  const byKey = new Map(workloads.map(it => [keyOf(it), it]));
  for (const service of services.filter(it => it.mayFollow)) {
    const [leader, ...others] = selectedBy(service.declaration.selector)
      .flatMap(it => byKey.get(keyInNamespace(targetOrSelf(it))) ?? [])
      .flatMap(leaderOf)
      .sort(byAge);
    if (leader && others.every(it => it.entityRef === leader.entityRef))
      claims.set(keyOf(service), following(leader, service, settings));
  }
  return claims;
}
