import {
  isCurrent,
  type Gap,
  type ObjectRef,
  type Placement,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  RolloutProvider,
  SteeringChange,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  Emitter,
  healthWithPrimary,
  objectKey,
  type Workload,
} from '@capstan-gitops/core';
import type { SharedServices } from '../../../services/SharedServices';
import type { Releases } from '../../../workloads/Releases';
import { gapsIn, type PlacementReads } from './PlacementReads';
import { ProviderHost, type ActionSubject } from './ProviderHost';
import { StatusReads } from './StatusReads';

/** Asks the provider of the object that steers a workload how far its release is. */
export class RolloutProviders implements Releases {
  readonly #hosts = new Map<RolloutProvider, ProviderHost<RolloutProvider>>();
  readonly #statusReads = new StatusReads();
  readonly #changes = new Emitter<[change: SteeringChange]>();
  readonly onChange = this.#changes.subscribe;

  constructor(
    providers: RolloutProvider[],
    private readonly services: SharedServices,
    private readonly readsFor: (
      object: ObjectRef,
      workload: Workload,
    ) => PlacementReads,
    onDetailChange: (subscriptionKeys: string[]) => void,
  ) {
    const { graph } = services;
    graph.steering.onChange(change => {
      for (const it of change.workloads)
        if (!this.#statusReads.isEmpty && !graph.steering.of(it))
          this.#statusReads.set(it, []);
      this.#changes.emit(change);
    });
    graph.onChange(({ objects }) => {
      if (!this.#statusReads.isEmpty) this.noteChange(objects.map(objectKey));
    });
    for (const provider of providers) {
      const host = new ProviderHost(provider, services, keys => {
        onDetailChange(keys);
        this.noteChange(keys);
      });
      this.#hosts.set(provider, host);
      graph.addRolloutProvider(provider);
      graph.steering.watch(provider);
    }
  }

  /** Something that a provider's `status` may have read has changed. */
  noteChange(subscriptionKeys: string[]): void {
    const workloads = this.#statusReads.readersOf(subscriptionKeys);
    if (workloads.length > 0)
      this.#changes.emit({ workloads, isOnlyVersion: false });
  }

  /** Those of kinds of workload are left out, since every answer lists them already. */
  steeringSources(): SourceState[] {
    return [...this.#hosts.keys()]
      .filter(it => !this.#isWorkloadKind(it))
      .flatMap(it => this.services.graph.steering.sourcesOf(it));
  }

  detailSources(): SourceState[] {
    return [...this.#hosts.values()].flatMap(host => host.sources());
  }

  statusOf(
    object: ObjectRef,
    workload: Workload,
  ): ReturnType<Releases['statusOf']> {
    const found = this.services.graph.steering.of(object);
    if (!found) return undefined;
    const { provider, object: steering } = found;
    const host = this.#hosts.get(provider)!;
    const reads = this.readsFor(object, workload);
    const { objects } = reads.readerFor(host);
    const status = host.attempt(() => ({
      ...provider.status(steering, reads.workload, objects),
      uid: steering.uid,
    }));
    this.#statusReads.set(object, reads.keys);
    return status ?? 'failed';
  }

  read(
    own: ObjectRef,
    reads: PlacementReads,
  ): { fields?: Partial<Placement>; subject?: ActionSubject; gaps: Gap[] } {
    const { graph } = this.services;
    const { workload } = reads;
    const { cluster } = workload;
    const found = graph.steering.of(own);
    const watches = graph.steering
      .sourcesFor(own)
      .filter(it => !found || it.provider === found.provider);
    // A placement that is stale itself says so already.
    const ownSource = graph.sourceOf(own);
    const isStale = !ownSource || !isCurrent(ownSource);
    const gaps = watches
      .filter(it => !(isStale && this.#isWorkloadKind(it.provider)))
      .flatMap(({ provider: { id, title }, source }) =>
        gapsIn({ part: id, title }, [source]),
      );
    if (!found) return { gaps };

    const { provider, object } = found;
    const host = this.#hosts.get(provider)!;
    const kind = provider.steeringKind;
    const { objects, read, searched } = reads.readerFor(host);
    const fields = host.attempt((): Partial<Placement> => {
      const release = provider.status(object, workload, objects);
      const { health, message } = workload.primary
        ? healthWithPrimary(release, workload.primary.status)
        : release;
      const { rollout, ...rest } = provider.read(object, workload, objects);
      const { steps = [], analysisRuns = [], experiments = [] } = rollout;
      return {
        ...rest,
        images: [...(rest.images ?? workload.status.images)],
        health,
        message,
        rollout: {
          ...rollout,
          steps,
          analysisRuns,
          experiments,
          provider: provider.id,
          title: provider.title,
          kind: kind.kind,
          name: object.name,
          actions: [],
          resourceVersion: object.resourceVersion,
        },
      };
    });
    if (!fields) return { gaps: [...gaps, host.failureIn(cluster)] };
    const [{ source }] = watches;
    const target = { cluster, object, workload, objects };
    return {
      fields,
      subject: { part: 'rollout', host, kind, source, target, reads },
      gaps: [...gaps, ...gapsIn(host.gap, [...read, ...searched])],
    };
  }

  #isWorkloadKind({ steeringKind: { group, kind } }: RolloutProvider): boolean {
    return this.services.graph
      .workloadKinds()
      .some(({ spec }) => spec.group === group && spec.kind === kind);
  }
}
