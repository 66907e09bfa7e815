import { stringifyError } from '@backstage/errors';
import {
  isKind,
  type Gap,
  type Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { within } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  advanceRecord,
  describeChange,
  describeControllerRevisions,
  objectKey,
  type RecordedVersion,
} from '@capstan-gitops/core';
import type { Knex } from 'knex';
import type { SharedServices } from '../../services/SharedServices';
import type { DeploymentsDecorator } from '../../workloads/Deployments';
import type { Placed } from '../../workloads/WorkloadIndex';
import type { FactsReader } from './FactsReader';
import { loadVersions } from './versionTable';

const READ_TIMEOUT_MS = 3_000;
const LOG_INTERVAL_MS = 60_000;

const unreadable = (cluster: string): Gap => ({
  type: 'unavailable',
  cluster,
  state: 'failed',
  part: 'change',
  title: 'Last change',
  reason:
    "The record of changes cannot be read now. The error is in the backend's log.",
});

/** A DaemonSet does not say what its old pods run. If the version before was rolled out, they run that. */
function oldPodsOf(
  { object, workload }: Placed,
  placement: Placement,
  versions: RecordedVersion[],
  reader: FactsReader,
): Partial<Placement> {
  const [current, previous] = versions.toReversed();
  const isKnown =
    isKind(object, 'DaemonSet') &&
    !placement.primary &&
    previous?.outcome === 'succeeded' &&
    current.outcome !== 'succeeded' &&
    String(placement.revisions?.[1]?.images) === String(previous.images);
  if (!workload || !isKnown || placement.versions?.serving) return {};
  const all = reader.controllerRevisionsOf(object, workload);
  // The placement's health takes diagnoses into account.
  const status = { ...workload.status, health: placement.health };
  return describeControllerRevisions({ ...workload, status }, all, true);
}

/**
 * Adds its last change to each placement. The stored record is brought up to date with
 * this replica's mirror, so an answer does not wait for the leader.
 */
export function withChanges(
  { database, logger }: Pick<SharedServices, 'database' | 'logger'>,
  reader: FactsReader,
): DeploymentsDecorator {
  let client: Knex | undefined;
  let loggedAt = -Infinity;
  async function load(placed: Placed[]) {
    try {
      client ??= await database.getClient();
      const objects = placed.map(it => it.object);
      return await within(loadVersions(client, objects), {
        timeoutMs: READ_TIMEOUT_MS,
        late: () => new Error('The database did not answer in time'),
      });
    } catch (error) {
      if (performance.now() - loggedAt < LOG_INTERVAL_MS) return undefined;
      loggedAt = performance.now();
      logger.warn(`Changes cannot be read: ${stringifyError(error)}`);
      return undefined;
    }
  }

  return async (response, live) => {
    const shown = new Set(response.placements.map(objectKey));
    const known = live.placements.flatMap(placed => {
      const { object } = placed;
      const facts = shown.has(objectKey(object)) && reader.read(object);
      return facts && facts !== 'later' ? { placed, facts } : [];
    });
    if (known.length === 0) return response;
    const loaded = await load(known.map(it => it.placed));
    const indexes = new Map(
      known.map(({ placed }, index) => [objectKey(placed.object), index]),
    );
    const placements = response.placements.map((placement): Placement => {
      const index = indexes.get(objectKey(placement));
      if (index === undefined) return placement;
      const { cluster, gaps = [] } = placement;
      if (!loaded)
        return { ...placement, gaps: [...gaps, unreadable(cluster)] };
      const { placed, facts } = known[index];
      const versions = advanceRecord(loaded[index], facts);
      return {
        ...placement,
        ...oldPodsOf(placed, placement, versions, reader),
        change: describeChange(versions, facts),
      };
    });
    return { ...response, placements };
  };
}
