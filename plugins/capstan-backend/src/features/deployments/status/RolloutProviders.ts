import {
  isCurrent,
  type Gap,
  type ObjectRef,
  type Placement,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  toProviderWorkload,
  IndexedKind,
  type MirrorChange,
  type RolloutProvider,
  type SteeringObject,
  type WorkloadName,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  byKeys,
  Emitter,
  objectKey,
  withGroup,
  type RolloutStatus,
  type Workload,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type { SharedServices } from '../../../services/SharedServices';
import { gapsIn, type PlacementReads } from './PlacementReads';
import { ProviderHost, type ActionSubject } from './ProviderHost';

interface SteeringChange {
  /** The steered workloads, and those generated for them. */
  workloads: ObjectRef[];
  /** Whether nothing but the steering object's `resourceVersion` changed. */
  isOnlyVersion: boolean;
}

interface Steering {
  host: ProviderHost<RolloutProvider>;
  kind: IndexedKind<SteeringObject>;
}

const steeredKey = (ref: Required<ObjectRef>) => `steers ${objectKey(ref)}`;
const generatedKey = (ref: Required<ObjectRef>) => `makes ${objectKey(ref)}`;

/** The workloads that a steering object names. They are always in its own namespace. */
function workloadsOf(
  host: Steering['host'],
  cluster: string,
  object: SteeringObject,
) {
  const { provider } = host;
  const place = { cluster, namespace: object.namespace };
  const placed = (names: () => WorkloadName[]) =>
    host.attempt(() =>
      names().map(({ group, kind, name }) => ({ ...place, group, kind, name })),
    ) ?? [];
  return {
    steered: placed(() => [provider.workloadOf(object) ?? []].flat()),
    generated: placed(() => provider.generatedBy?.(object) ?? []),
  };
}

/** Finds the object that steers a workload's release, and asks its provider how far that is. */
export class RolloutProviders {
  readonly #steerings: Steering[];
  readonly #changes = new Emitter<[change: SteeringChange]>();
  /** Returns the function that unsubscribes. */
  readonly onChange = this.#changes.subscribe;

  constructor(
    providers: RolloutProvider[],
    private readonly services: SharedServices,
    onDetailChange: (subscriptionKeys: string[]) => void,
  ) {
    this.#steerings = providers.map(provider => {
      const host = new ProviderHost(provider, services, onDetailChange);
      const kind = new IndexedKind(provider.steeringKind, {
        ...services,
        keysOf(object, cluster) {
          const { steered, generated } = workloadsOf(host, cluster, object);
          return [...steered.map(steeredKey), ...generated.map(generatedKey)];
        },
        onChange: (_, change) => this.#emit(host, change),
      });
      return { host, kind };
    });
  }

  /** Those of kinds of workload are left out, since every answer lists them already. */
  steeringSources(): SourceState[] {
    return this.#steerings
      .filter(it => !this.#isWorkloadKind(it))
      .flatMap(({ kind }) => kind.mirrored.sources());
  }

  detailSources(): SourceState[] {
    return this.#steerings.flatMap(({ host }) => host.sources());
  }

  /** The steered workload that this one was generated for. A steered one is never taken as generated. */
  originOf(object: ObjectRef): ObjectRef | undefined {
    const ref = withGroup(object, this.services.workloads.settings);
    for (const { host, kind } of this.#steerings) {
      const [found] = kind.find(generatedKey(ref));
      if (!found || this.#find(ref)) continue;
      const [origin] = workloadsOf(host, ref.cluster, found.object).steered;
      return origin && this.services.graph.refTo(origin);
    }
    return undefined;
  }

  /** Nothing for a workload that no object steers, and `failed` if its provider throws. */
  statusOf(
    object: ObjectRef,
    workload: Workload,
  ): (RolloutStatus & { uid: string }) | 'failed' | undefined {
    const ref = withGroup(object, this.services.workloads.settings);
    const found = this.#find(ref);
    if (!found) return undefined;
    const { host, object: steering } = found;
    const status = host.attempt(() => ({
      ...host.provider.status(steering, toProviderWorkload(ref, workload)),
      uid: steering.uid,
    }));
    return status ?? 'failed';
  }

  /**
   * Whether it is known what steers a workload now. A kind that Capstan has
   * never been allowed to read does not count, as that may last for good.
   */
  isKnown(object: ObjectRef): boolean {
    const ref = withGroup(object, this.services.workloads.settings);
    return this.#ableToSteer(ref).every(({ kind }) => {
      const source = kind.mirrored.sourceOf(ref.cluster, ref.namespace);
      if (!source || isCurrent(source)) return true;
      return source.state === 'forbidden' && !source.listed;
    });
  }

  read(reads: PlacementReads): {
    fields?: Partial<Placement>;
    subject?: ActionSubject;
    gaps: Gap[];
  } {
    const { workload } = reads;
    const { cluster, namespace } = workload;
    const found = this.#find(workload);
    // A placement that is stale itself says so already.
    const own = this.services.graph.refTo(workload);
    const ownSource = own && this.services.graph.sourceOf(own);
    const isStale = !ownSource || !isCurrent(ownSource);
    const gaps = (found ? [found] : this.#ableToSteer(workload))
      .filter(it => !(isStale && this.#isWorkloadKind(it)))
      .flatMap(({ host: { provider }, kind }) =>
        gapsIn({ part: provider.id, title: provider.title }, [
          kind.mirrored.sourceOf(cluster, namespace),
        ]),
      );
    if (!found) return { gaps };

    const { host, object } = found;
    const { provider } = host;
    const kind = provider.steeringKind;
    const { objects, read, searched } = reads.readerFor(host);
    const fields = host.attempt((): Partial<Placement> => {
      const { health, message } = provider.status(object, workload);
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
    const source = found.kind.mirrored.sourceOf(cluster, namespace);
    const target = { cluster, object, workload, objects };
    return {
      fields,
      subject: { part: 'rollout', host, kind, source, target, reads },
      gaps: [...gaps, ...gapsIn(host.gap, [...read, ...searched])],
    };
  }

  #ableToSteer({ group, kind }: WorkloadName): Steering[] {
    return this.#steerings.filter(({ host }) =>
      host.provider.steers.some(it => it.group === group && it.kind === kind),
    );
  }

  /** If several objects name one workload, the oldest steers it. */
  #find(ref: Required<ObjectRef>) {
    return this.#ableToSteer(ref)
      .flatMap(it =>
        it.kind.find(steeredKey(ref)).map(({ object }) => ({ ...it, object })),
      )
      .sort(byKeys(({ object }) => [object.createdAt, object.uid]))
      .at(0);
  }

  #isWorkloadKind({ kind: { mirrored } }: Steering): boolean {
    const { group, kind } = mirrored.spec;
    return this.services.graph
      .workloadKinds()
      .some(({ spec }) => spec.group === group && spec.kind === kind);
  }

  #emit(
    host: Steering['host'],
    { cluster, before, after }: MirrorChange<SteeringObject>,
  ): void {
    const workloads = [before ?? [], after ?? []]
      .flat()
      .flatMap(it => Object.values(workloadsOf(host, cluster, it)).flat())
      .flatMap(ref => this.services.graph.refTo(ref) ?? []);
    const renumbered = { ...before, resourceVersion: after?.resourceVersion };
    const isOnlyVersion = isDeepStrictEqual(renumbered, after);
    this.#changes.emit({ workloads, isOnlyVersion });
  }
}
