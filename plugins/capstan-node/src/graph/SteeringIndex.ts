import {
  isCurrent,
  type ObjectRef,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys, Emitter, objectKey } from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type {
  RolloutProvider,
  SteeringObject,
} from '../extensions/rolloutProviders';
import type { MirrorChange, MirrorService } from '../mirror/types';
import { IndexedKind } from './IndexedKind';
import type { ProviderErrors } from './ProviderErrors';
import type { Steered, Steering, SteeringChange } from './types';

interface Watch {
  provider: RolloutProvider;
  kind: IndexedKind<SteeringObject>;
  /** How many steering objects all clusters hold. */
  size: number;
}

/** Indexes each provider's steering objects by the workload that they name. */
export class SteeringIndex implements Steering {
  readonly #watches: Watch[] = [];
  readonly #changes = new Emitter<[change: SteeringChange]>();
  readonly onChange = this.#changes.subscribe;

  constructor(
    private readonly options: {
      mirror: MirrorService;
      errors: ProviderErrors;
      refTo(object: Required<ObjectRef>): ObjectRef | undefined;
      groupOf(object: ObjectRef): string | undefined;
    },
  ) {}

  watch(provider: RolloutProvider): void {
    const watch = { provider, size: 0 };
    const kind = new IndexedKind(provider.steeringKind, {
      mirror: this.options.mirror,
      keysOf: (object, cluster) =>
        this.#namedBy(provider, cluster, object).map(objectKey),
      onChange: (_, change) => {
        watch.size += Number(!!change.after) - Number(!!change.before);
        this.#emit(provider, change);
      },
    });
    this.#watches.push(Object.assign(watch, { kind }));
  }

  of(workload: ObjectRef): Steered | undefined {
    if (this.#watches.every(it => it.size === 0)) return undefined;
    const group = this.options.groupOf(workload);
    const [oldest, ...rest] = this.#ableToSteer(workload)
      .filter(it => it.size > 0)
      .flatMap(({ provider, kind }) =>
        kind
          .find(objectKey({ ...workload, group }))
          .map(({ object }) => ({ provider, object })),
      )
      .sort(byKeys(({ object }) => [object.createdAt, object.uid]));
    return oldest && { ...oldest, rivals: rest.map(it => it.object) };
  }

  sourcesFor(workload: ObjectRef): ReturnType<Steering['sourcesFor']> {
    return this.#ableToSteer(workload).map(({ provider, kind }) => ({
      provider,
      source: kind.mirrored.sourceOf(workload.cluster, workload.namespace),
    }));
  }

  sourcesOf(provider: RolloutProvider): SourceState[] {
    const watch = this.#watches.find(it => it.provider === provider);
    return watch?.kind.mirrored.sources() ?? [];
  }

  isKnown(workload: ObjectRef): boolean {
    return this.sourcesFor(workload).every(
      ({ source }) =>
        !source || isCurrent(source) || !(source.listed || source.connecting),
    );
  }

  #ableToSteer(workload: ObjectRef): Watch[] {
    const group = this.options.groupOf(workload);
    return this.#watches.filter(({ provider }) =>
      provider.steers.some(
        it => it.kind === workload.kind && it.group === group,
      ),
    );
  }

  /** It is always in the steering object's own namespace. */
  #namedBy(
    provider: RolloutProvider,
    cluster: string,
    object: SteeringObject,
  ): Required<ObjectRef>[] {
    const named = this.options.errors.attempt(provider, () =>
      provider.workloadOf(object),
    );
    if (!named) return [];
    const { group, kind, name } = named;
    return [{ cluster, namespace: object.namespace, group, kind, name }];
  }

  #emit(
    provider: RolloutProvider,
    { cluster, before, after }: MirrorChange<SteeringObject>,
  ): void {
    const workloads = [before ?? [], after ?? []]
      .flat()
      .flatMap(it => this.#namedBy(provider, cluster, it))
      .flatMap(it => this.options.refTo(it) ?? []);
    const renumbered = { ...before, resourceVersion: after?.resourceVersion };
    const isOnlyVersion = isDeepStrictEqual(renumbered, after);
    this.#changes.emit({ workloads, isOnlyVersion });
  }
}
