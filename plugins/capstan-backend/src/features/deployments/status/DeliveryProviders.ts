import type {
  Delivery,
  Diagnosis,
  Gap,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  DeliveryProvider,
  FolderFailure,
  FolderPruning,
  LeavingObject,
  MirrorService,
  SyncHistory,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  diagnoseDelivery,
  stoppagesOf,
  type DeliveryFacts,
  type Stoppage,
} from '@capstan-gitops/core';
import type { SharedServices } from '../../../services/SharedServices';
import type {
  DeliveryOrigins,
  Origin,
} from '../../../workloads/DeliveryOrigins';
import { followersOf, originOf } from './origins';
import { gapsIn, type PlacementReads } from './PlacementReads';
import { ProviderHost, type ActionSubject } from './ProviderHost';

interface DeliveryPart {
  delivery?: Delivery;
  isTentative?: boolean;
  diagnosis?: Diagnosis;
  stoppages?: Stoppage[];
  extraFields?: Record<string, unknown>;
  subject?: ActionSubject;
  syncs?(): SyncHistory | undefined;
  origin?(mirror: MirrorService): Origin;
  gaps: Gap[];
}

const isLive = (gaps: Gap[]) => gaps.every(it => it.state === 'unmatched');

function readWith(
  host: ProviderHost<DeliveryProvider>,
  reads: PlacementReads,
): DeliveryPart {
  const { workload } = reads;
  const { objects, read, searched } = reads.readerFor(host);
  const reading = host.provider.read(workload, objects);
  if (!reading || 'unmatched' in reading) {
    const sources = [...read, ...searched];
    const gaps = gapsIn(host.gap, sources);
    // A search of kinds that no cluster has is no evidence that an object does not exist.
    const isSought =
      read.length > 0 || sources.some(it => it?.state === 'live');
    if (reading && !gaps.length && isSought)
      gaps.push({
        type: 'unavailable',
        cluster: workload.cluster,
        state: 'unmatched',
        reason: reading.unmatched,
        ...host.gap,
      });
    return { gaps };
  }
  const { kind, cluster, object, status, failure, extraFields } = reading;
  const { name, namespace, resourceVersion } = object;
  const { id: provider, title } = host.provider;
  const source = host.kind(kind).mirrored.sourceOf(cluster, namespace);
  const target = { cluster, object, workload, objects };
  return {
    delivery: {
      ...status,
      sources: [...status.sources],
      provider,
      title,
      kind: kind.kind,
      name,
      namespace,
      cluster,
      resourceVersion,
    },
    isTentative: reading.isTentative,
    diagnosis: failure && diagnoseDelivery(failure, title),
    stoppages: reading.stoppages,
    extraFields,
    subject: { part: 'delivery', host, kind, source, target, reads },
    syncs: () =>
      host.attempt(() =>
        host.provider.syncs?.(object, workload, { cluster, objects }),
      ),
    origin: mirror => originOf(host, mirror, { cluster, object }, workload),
    gaps: gapsIn(host.gap, [source, ...read]),
  };
}

/** Asks the delivery providers what put a workload in its cluster. */
export class DeliveryProviders {
  readonly #hosts: ProviderHost<DeliveryProvider>[];
  readonly #mirror: MirrorService;

  constructor(
    providers: DeliveryProvider[],
    services: SharedServices,
    onChange: (subscriptionKeys: string[]) => void,
  ) {
    this.#mirror = services.mirror;
    this.#hosts = providers.map(it => new ProviderHost(it, services, onChange));
  }

  sources(): SourceState[] {
    return this.#hosts.flatMap(host => host.sources());
  }

  /**
   * The first provider that is sure of the workload wins, else the first that finds it.
   * What the others cannot read is then no gap.
   */
  read(reads: PlacementReads): DeliveryPart {
    const failures: Gap[] = [];
    const unread: Gap[] = [];
    let found: DeliveryPart | undefined;
    for (const host of this.#hosts) {
      const part = host.attempt(() => readWith(host, reads));
      if (!part) failures.push(host.failureIn(reads.workload.cluster));
      else if (!part.delivery) unread.push(...part.gaps);
      else if (part.isTentative) found ??= part;
      else return { ...part, gaps: [...failures, ...part.gaps] };
    }
    return { ...found, gaps: [...failures, ...(found?.gaps ?? unread)] };
  }

  syncsOf(reads: PlacementReads): DeliveryFacts & { keys: string[] } {
    const { delivery, syncs, gaps } = this.read(reads);
    return {
      title: delivery?.title,
      history: syncs?.(),
      isLive: isLive(gaps),
      keys: reads.keys,
    };
  }

  troublesOf(reads: PlacementReads) {
    const { delivery, diagnosis, stoppages: given, gaps } = this.read(reads);
    const stoppages = stoppagesOf(delivery, diagnosis, given);
    return { stoppages, isLive: isLive(gaps), keys: reads.keys };
  }

  originOf(reads: PlacementReads): ReturnType<DeliveryOrigins['of']> {
    const { origin, gaps } = this.read(reads);
    return { origin: origin?.(this.#mirror), gaps };
  }

  followers(): ReturnType<DeliveryOrigins['followers']> {
    return this.#hosts.flatMap(host => followersOf(host, this.#mirror));
  }

  prunings(objects: LeavingObject[]): FolderPruning[] {
    return this.#hosts.flatMap(host => {
      const read = () =>
        host.provider.prunings?.(
          spec => [...host.kind(spec).mirrored.entries()],
          objects,
        ) ?? [];
      return host.attempt(read) ?? [];
    });
  }

  failures(): FolderFailure[] {
    return this.#hosts.flatMap(host => {
      const read = () =>
        host.provider.failures?.(spec => [
          ...host.kind(spec).mirrored.entries(),
        ]) ?? [];
      return host.attempt(read) ?? [];
    });
  }
}
