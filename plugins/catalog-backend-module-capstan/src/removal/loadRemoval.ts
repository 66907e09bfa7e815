import type { LoggerService } from '@backstage/backend-plugin-api';
import type {
  CapstanConfig,
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Declared } from '@capstan-gitops/core';
import { StoredMap } from '../store/StoredMap';
import type { Tables } from '../store/tables';
import type { RequestPlan } from '../writer/Contribution';
import type { WriterMetrics } from '../writer/WriterMetrics';
import { Departures } from './Departures';
import { HoldContribution } from './HoldContribution';
import { Landmarks } from './Landmarks';
import type { OpenLosses } from './Losses';
import { Seniority } from './Seniority';

/** What a store needs in order to forget things neither too soon nor for good. */
export interface Removal {
  open: OpenLosses;
  seniority: Seniority;
}

export async function loadRemoval(context: {
  config: CapstanConfig;
  kinds: MirroredKind<Declared>[];
  logger: LoggerService;
  metrics: WriterMetrics;
  mirror: MirrorService;
  tables: Tables;
}) {
  const { kinds, mirror, tables } = context;
  const stored = await StoredMap.load(tables.clusters);
  const tombstones = await StoredMap.load(tables.tombstones);
  const published = await StoredMap.load(tables.holds);
  const landmarks = new Landmarks(mirror, kinds);
  const departures = new Departures({ ...context, landmarks, stored });
  return {
    open: departures.open,
    seniority: new Seniority(tombstones),
    contribution: (request: RequestPlan) =>
      new HoldContribution({
        ...context,
        confirmations: tables.confirmations,
        departures,
        published,
        request,
        stores: [stored, tombstones],
      }),
  };
}
