import type { LoggerService } from '@backstage/backend-plugin-api';
import { InputError } from '@backstage/errors';
import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { setTimeout as sleep } from 'node:timers/promises';
import { kubeconfigSupplier } from '../clusters/kubeconfigSupplier';
import type { SuppliedCluster } from '../clusters/types';
import type { CapstanConfig } from '../config/readCapstanConfig';
import type { GraphService } from '../graph/GraphService';
import { startGraph } from '../graph/startGraph';
import { InfrastructureIndexService } from '../infrastructure/InfrastructureIndexService';
import { InstanceLinks } from '../instances/InstanceLinks';
import { MicrofrontendIndexService } from '../microfrontends/MicrofrontendIndexService';
import { Mirror } from '../mirror/Mirror';
import { mirrorSettings } from '../mirror/settings';
import type { MirrorService } from '../mirror/types';
import { OperatorIndexService } from '../operators/OperatorIndexService';
import { listingOnly } from './listingOnly';
import { manifestApi, type ServedResource } from './manifestApi';

/**
 * Some or all contexts of a kubeconfig, or objects that stand for one cluster.
 *
 * @public
 */
export type SnapshotInput =
  | { kubeconfig: string; contexts?: string[] }
  | { cluster: string; resources: ServedResource[] };

/**
 * The root services of a backend, over one list of each kind.
 *
 * @public
 */
export interface Snapshot {
  mirror: MirrorService;
  graph: GraphService;
  infrastructure: InfrastructureIndexService;
  instances: InstanceLinks;
  operators: OperatorIndexService;
  microfrontends: MicrofrontendIndexService;
  /** Whether a list has yet to end or fail, of a kind that was asked for later. */
  isListing(): boolean;
  /** A sentence for each cause that kept something from being read. */
  failures(): string[];
  stop(): void;
}

async function clustersOf(
  input: SnapshotInput,
  limits: Parameters<typeof kubeconfigSupplier>[1],
): Promise<SuppliedCluster[]> {
  if ('cluster' in input) {
    const connect = () => Promise.reject(new Error('It has no address'));
    return [{ name: input.cluster, connect }];
  }
  const { kubeconfig, contexts } = input;
  const all = await kubeconfigSupplier(kubeconfig, limits)
    .getClusters()
    .catch((error: Error) => Promise.reject(new InputError(error.message)));
  const names = all.map(it => it.name);
  if (all.length === 0) throw new InputError(`${kubeconfig} has no context`);
  const unknown = contexts?.find(name => !names.includes(name));
  if (unknown !== undefined)
    throw new InputError(
      `"${unknown}" is not a context of ${kubeconfig}; use one of: ${names.join(', ')}`,
    );
  return all.filter(it => contexts?.includes(it.name) ?? true);
}

const RETRY_MS = 1_000;
const POLL_MS = 20;

const hasFailed = (it: SourceState) => !it.connecting && !isCurrent(it);

function failuresIn(mirror: MirrorService): string[] {
  const all = mirror.sources();
  const byCause = Map.groupBy(
    all.filter(hasFailed),
    it => `${it.cluster} ${it.reason}`,
  );
  const unlisted = Array.from(byCause.values(), same => {
    const [{ cluster, reason }] = same;
    const isWhole =
      same.length === all.filter(it => it.cluster === cluster).length;
    const kinds = isWhole ? [] : new Set(same.map(it => it.kind));
    return `Cluster ${[cluster, ...kinds].join(', ')}: ${reason}`;
  });
  const unreadable = mirror
    .tallies()
    .filter(it => it.unreadable > 0)
    .map(
      it =>
        `Cluster ${it.cluster}, ${it.kind}: ${it.unreadable} could not be understood`,
    );
  return [...unlisted, ...unreadable];
}

/**
 * Reads clusters without a Backstage, and resolves when each list has ended or
 * failed. It sends only GETs, and no watch.
 *
 * @public
 */
export async function takeSnapshot(
  input: SnapshotInput,
  config: CapstanConfig,
  logger: LoggerService,
): Promise<Snapshot> {
  const settings = mirrorSettings(config);
  const mirror = new Mirror({
    config,
    settings,
    logger,
    adaptApi: real =>
      listingOnly('cluster' in input ? manifestApi(input.resources) : real),
  });
  const limits = { timeoutMs: settings.stallMs, signal: mirror.signal };
  const clusters = await clustersOf(input, limits);
  await mirror.registry.add({
    name: 'The kubeconfig',
    getClusters: async () => clusters,
  });
  if (mirror.clusters().length === 0) {
    mirror.stop();
    throw new InputError(
      mirror.supplierErrors()[0] ??
        'Every cluster is among capstan.retiredClusters',
    );
  }

  const graph = startGraph(mirror, config, logger);
  const infrastructure = new InfrastructureIndexService(
    mirror,
    graph,
    config,
    logger,
  );
  const instances = new InstanceLinks(mirror, graph, infrastructure, config);
  const operators = new OperatorIndexService(
    mirror,
    graph,
    config,
    infrastructure,
  );
  const microfrontends = new MicrofrontendIndexService(
    mirror,
    config,
    logger,
    graph,
  );

  const isListing = () =>
    mirror.sources().some(it => it.connecting) ||
    mirror.clusters().some(it => instances.isListing(it.name));
  while (isListing()) await sleep(POLL_MS);
  if (mirror.sources().some(it => hasFailed(it) && it.state === 'stale'))
    await sleep(RETRY_MS);
  // A list that succeeds after this may come too late for whoever reads the snapshot.
  const early = failuresIn(mirror);
  return {
    mirror,
    graph,
    infrastructure,
    instances,
    operators,
    microfrontends,
    isListing,
    failures: () => [...new Set([...early, ...failuresIn(mirror)])],
    stop: () => mirror.stop(),
  };
}
