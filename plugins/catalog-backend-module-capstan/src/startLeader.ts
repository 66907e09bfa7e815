import {
  WorkLoop,
  type RunningTask,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { LeaderServices } from './LeaderServices';
import { loadRemovals } from './removal/holdSource';
import { DesiredEntities } from './sources/DesiredEntities';
import type { RunningSource } from './sources/RunningSource';
import { startSources } from './startSources';
import { chunks } from './store/JsonTable';
import { TableMap } from './store/TableMap';
import { Auditor } from './writer/Auditor';
import { EntityWriter, processorSettingsOf } from './writer/EntityWriter';
import { WriteQueue } from './writer/WriteQueue';

const BATCH_SIZE = 250;
const REFS_PER_LOG_LINE = 50;
/** The lanes of writes that no workload's tenant has caused. */
const [OWNER_FLAGS, OTHER_SOURCES] = ['owner flags', 'other sources'];

/** What the elected replica does: plan every source, save what they know, write to the catalog, audit it. */
export async function startLeader(
  options: LeaderServices,
): Promise<RunningTask> {
  const { config, graph, lease, logger, metrics, tables } = options;
  const settings = config.workloads;
  const kinds = [graph.namespaces!, ...graph.workloadKinds()];
  const ids = options.sources.map(({ id }) => id);
  await lease.transaction(tx => tables.dropSourcesExcept(tx, ids));

  const sources: RunningSource[] = [];
  const desired = new DesiredEntities(sources, tables.ledger);
  const unknownOwners = await TableMap.load(tables.unknownOwners);
  const removals = await loadRemovals({
    ...options,
    kinds,
    knowsAllDependents: () => sources.every(it => it.isCurrent),
  });
  /** The first sync is not paced, since there is no entity yet whose edit it could delay. */
  let isFirstSync: boolean;
  const writer = await EntityWriter.load({
    ...options,
    desired,
    ledger: tables.ledger,
    async onQueued(refs) {
      if (!isFirstSync) await options.processingQueue.moveToFront(refs);
    },
    onRemoved(refs) {
      metrics.countRemovals(refs.length);
      for (const line of chunks(refs, REFS_PER_LOG_LINE))
        logger.info(`Removed from the catalog: ${line.join(', ')}`);
    },
    restorations: {
      unqueuedAmong: refs => options.processingQueue.unqueuedAmong(refs),
      onRestored(refs) {
        for (const line of chunks(refs, REFS_PER_LOG_LINE))
          logger.warn(
            `Putting back what was deleted from the catalog, since what it is made from still exists: ${line.join(', ')}`,
          );
      },
    },
    processorSettings: processorSettingsOf(settings),
  });

  const touched = new Set<string>();
  const touch = (ref: string) => void touched.add(ref);
  const queue = new WriteQueue(refs => writer.lagging(refs));
  /** What earlier leaders wrote. It waits for the components' files, which may define any of it. */
  const leftOver = writer.refs();
  isFirstSync = leftOver.length === 0;
  const takeWayBack = isFirstSync ? options.mirror.giveWay() : undefined;
  const loop = new WorkLoop('Writing to the catalog', work, logger);
  let isStarted = false;
  let hasNews = false;
  const services = {
    ...options,
    removals: removals.rules,
    requestPlan(withinMs = 0) {
      metrics.noteChange();
      hasNews = true;
      if (isStarted) loop.request(withinMs);
    },
  };

  const planning = await startSources(
    { ...services, sources: [...options.sources, removals.holdSource] },
    { kinds, isUnknownOwner: owner => unknownOwners.values.has(owner) },
  );
  const { workloads, others } = planning;
  workloads.names.reserved.keepOnly(ids);
  sources.push(...planning.sources);

  const auditor = new Auditor({
    ...options,
    writer,
    desired,
    derivedOwner: ref => workloads.derivedOwner(ref),
    unknownOwners,
    intervalMs: settings.auditSeconds * 1000,
    onOwnerChange(refs) {
      for (const ref of refs) if (!queue.has(ref)) queue.add(ref, OWNER_FLAGS);
      loop.request();
    },
  });

  async function plan(): Promise<void> {
    await planning.plan(touch);
    if (!workloads.awaitsFiles) leftOver.splice(0).forEach(touch);
    await TableMap.save(
      [unknownOwners, ...removals.maps, ...sources.flatMap(it => it.maps)],
      save => lease.transaction(save),
    );
  }

  function laneOf(ref: string): string | undefined {
    if (isFirstSync) return undefined;
    return workloads.laneOf(ref) ?? (desired.get(ref) && OTHER_SOURCES);
  }

  async function work(): Promise<void> {
    metrics.beginPass();
    hasNews = false;
    const hasListedAll = workloads.hasListedAll();
    await plan();
    // The catalog rebuilds an owner for each of its entities, or once for those that come together.
    const runs = Map.groupBy(
      touched,
      ref => isFirstSync && workloads.names.nameRecords.get(ref)?.owner,
    );
    for (const ref of [...runs.values()].flat()) queue.add(ref, laneOf(ref));
    const isFilling = isFirstSync && touched.size > 2 * BATCH_SIZE;
    touched.clear();
    let total = 0;
    async function write(refs: string[]) {
      const written = await writer.write(refs);
      if (isFilling) auditor.noteFilled(written);
      else auditor.noteWritten(written);
      total += written.length;
      await yieldToEventLoop();
      return written;
    }
    // After a restart every ref is in the queue, and an edit must not wait for them all.
    await queue.drain(BATCH_SIZE, write, () => hasNews && !isFirstSync);
    if (hasListedAll && !workloads.awaitsFiles) isFirstSync = false;
    metrics.endPass(total, queue.waitsBeside(OWNER_FLAGS));
    await auditor.step();
    if (!isFirstSync && !auditor.hasBacklog) takeWayBack?.();
    loop.request(
      Math.min(...[auditor, queue, ...others].map(it => it.dueInMs)),
    );
  }

  metrics.setElected(true);
  isStarted = true;
  loop.request();
  return {
    async stop() {
      metrics.setElected(false);
      takeWayBack?.();
      await loop.stop();
      for (const source of sources) source.stop();
    },
  };
}
