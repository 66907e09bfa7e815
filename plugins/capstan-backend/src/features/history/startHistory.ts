import { objectKey } from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';
import { borrowedBy } from '../../workloads/borrowedBy';
import type { Failures } from '../../workloads/Failures';
import type { Releases } from '../../workloads/Releases';
import type { SyncHistories } from '../../workloads/SyncHistories';
import { FactsReader } from './FactsReader';
import { Recorder } from './Recorder';
import { startRetention } from './retention';
import { Sightings } from './Sightings';
import { Templates } from './Templates';
import { withChanges } from './withChanges';

/** Records the versions of each workload's pod template, and shows the last change on its placement. */
export function startHistory(
  services: SharedServices,
  {
    syncs,
    failures,
    rollouts,
  }: { syncs: SyncHistories; failures: Failures; rollouts: Releases },
): void {
  const { deployments, entities, graph, leaderTasks } = services;
  const templates = new Templates(graph, failures, rollouts);
  const sightings = new Sightings(graph, templates, rollouts);
  const facts = new FactsReader(graph, sightings, syncs, templates);
  deployments.decorateWith(withChanges(services, facts));
  entities.alsoFollow(placed => {
    const lender = borrowedBy(placed);
    const workload = lender && graph.workload(lender);
    return workload
      ? [objectKey(lender), ...syncs.of(lender, workload).keys]
      : [];
  });
  const parts = { ...services, facts, failures, sightings, syncs };
  leaderTasks.add(async (knex, lease) => new Recorder(parts, knex, lease));
  leaderTasks.add(async (knex, lease) => startRetention(services, knex, lease));
}
