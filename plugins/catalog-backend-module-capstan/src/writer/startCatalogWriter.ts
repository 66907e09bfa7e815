import type { LoggerService } from '@backstage/backend-plugin-api';
import type { EntityProviderConnection } from '@backstage/plugin-catalog-node';
import {
  WorkLoop,
  type CapstanConfig,
  type GraphService,
  type KatalogStore,
  type MicrofrontendIndexService,
  type MirroredKind,
  type MirrorService,
  type OperatorIndexService,
  type RunningTask,
  type LeaderLease,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Declared } from '@capstan-gitops/core';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { CatalogFileReader } from '../files/CatalogFileReader';
import { FormContribution } from '../forms/FormContribution';
import { MicrofrontendContribution } from '../microfrontends/MicrofrontendContribution';
import { Occupancies } from '../names/Occupancies';
import {
  loadOperatorStores,
  OperatorContribution,
} from '../operators/OperatorContribution';
import { loadRemoval } from '../removal/loadRemoval';
import { reportRemovals } from '../removal/reportRemovals';
import { StoredMap } from '../store/StoredMap';
import type { Tables } from '../store/tables';
import { WorkloadContribution } from '../workloads/WorkloadContribution';
import { Auditor } from './Auditor';
import type { CatalogView } from './CatalogView';
import { mergeDesired, type Contribution } from './Contribution';
import { EntityWriter } from './EntityWriter';
import { WriteQueue } from './WriteQueue';
import type { WriterMetrics } from './WriterMetrics';

const BATCH_SIZE = 250;
/** The lanes of writes that no workload's tenant has caused. */
const [OWNER_FLAGS, OTHER_FEATURES] = ['owner flags', 'other features'];

export interface WriterContext {
  config: CapstanConfig;
  connection: EntityProviderConnection;
  fileReader: CatalogFileReader;
  graph: GraphService;
  katalogs: KatalogStore;
  kinds: MirroredKind<Declared>[];
  lease: LeaderLease;
  logger: LoggerService;
  metrics: WriterMetrics;
  microfrontends: MicrofrontendIndexService;
  mirror: MirrorService;
  operators: OperatorIndexService;
  tables: Tables;
  view: CatalogView;
}

/** Everything that the elected replica does: each feature's wishes, to the ledger, to the catalog. */
export async function startCatalogWriter(
  context: WriterContext,
): Promise<RunningTask> {
  const { config, lease, logger, metrics, tables, view } = context;
  const settings = config.workloads;
  const storedObjects = await StoredMap.load(tables.objects);
  const storedFiles = await StoredMap.load(tables.files);
  const storedNames = await StoredMap.load(tables.names);
  const storedOccupancies = await StoredMap.load(tables.occupancies);
  const unknownOwners = await StoredMap.load(tables.unknownOwners);
  const operatorStores = await loadOperatorStores(tables);
  const registrations = await StoredMap.load(tables.registrations);
  const removal = await loadRemoval(context);

  /** In order of precedence, and of planning. */
  const contributions: Contribution[] = [];
  const wanted = (ref: string) => mergeDesired(contributions, ref);
  const writer = await EntityWriter.load({
    ...context,
    ledger: tables.ledger,
    wanted,
    onRemoved: refs => reportRemovals(refs, logger, metrics),
    isUndecided: ref => contributions.some(it => it.isUndecided(ref)),
    processorSettings: [
      settings.annotationPrefix,
      settings.claims,
      settings.environments,
    ],
  });

  const touched = new Set<string>();
  const queue = new WriteQueue(refs => writer.lagging(refs));
  /** What earlier terms wrote. An undecided component's file may yet bring any of it along. */
  const leftOver = writer.refs();
  /** Nobody has an entity yet whose change could wait. */
  let isFirstSync = leftOver.length === 0;
  const touch = (ref: string) => void touched.add(ref);
  const loop = new WorkLoop('Writing to the catalog', work, logger);
  const shared = {
    ...context,
    removal,
    request(withinMs: number) {
      metrics.noteChange();
      loop.request(withinMs);
    },
  };
  const workloads = new WorkloadContribution({
    ...shared,
    storedObjects,
    storedFiles,
    storedNames,
    isUnknownOwner: owner => unknownOwners.values.has(owner),
  });
  const occupancies = new Occupancies(storedOccupancies, workloads);
  contributions.push(
    workloads,
    new OperatorContribution({
      ...shared,
      stored: operatorStores,
      occupancies,
      workloads,
    }),
    new MicrofrontendContribution({
      ...shared,
      stored: registrations,
      occupancies,
      workloads,
      index: workloads.index,
      awaitsLists: cluster => workloads.awaitsLists(cluster),
    }),
    new FormContribution(shared),
    removal.contribution(shared.request),
  );

  const auditor = new Auditor({
    writer,
    view,
    wanted: { get: wanted, derivedOwner: ref => workloads.derivedOwner(ref) },
    unknownOwners,
    intervalMs: settings.auditSeconds * 1000,
    logger,
    onOwnerChange(refs) {
      for (const ref of refs) if (!queue.has(ref)) queue.add(ref, OWNER_FLAGS);
      loop.request();
    },
  });

  async function save(): Promise<void> {
    const stores = [
      unknownOwners,
      storedOccupancies,
      ...contributions.flatMap(it => it.stores),
    ];
    const saves = stores.flatMap(store => store.pendingSave() ?? []);
    if (saves.length === 0) return;
    await lease.transaction(async tx => {
      for (const pending of saves) await pending.write(tx);
    });
    for (const pending of saves) pending.done();
  }

  function laneOf(ref: string): string | undefined {
    if (isFirstSync) return undefined;
    return workloads.laneOf(ref) ?? (wanted(ref) && OTHER_FEATURES);
  }

  async function work(): Promise<void> {
    metrics.beginPass();
    const hasHeardAll = workloads.hasHeardAll();
    for (const contribution of contributions) await contribution.plan(touch);
    if (!workloads.awaitsFiles) leftOver.splice(0).forEach(touch);
    await save();
    for (const ref of touched) queue.add(ref, laneOf(ref));
    touched.clear();
    if (hasHeardAll && !workloads.awaitsFiles) isFirstSync = false;
    let total = 0;
    await queue.drain(BATCH_SIZE, async refs => {
      const written = await writer.write(refs);
      auditor.noteWritten(written);
      total += written.length;
      await yieldToEventLoop();
      return written;
    });
    metrics.endPass(total, queue.waitsBeside(OWNER_FLAGS));
    await auditor.step();
    loop.request(Math.min(auditor.dueInMs, queue.dueInMs));
  }

  metrics.setElected(true);
  loop.request();
  return {
    async stop() {
      metrics.setElected(false);
      await loop.stop();
      for (const contribution of contributions) contribution.stop();
    },
  };
}
