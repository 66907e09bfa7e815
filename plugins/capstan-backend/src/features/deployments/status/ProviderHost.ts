import type {
  Gap,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  IndexedKind,
  ProviderErrors,
  type ActionTarget,
  type DeliveringObject,
  type ObjectReader,
  type Provider,
  type ProviderKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { kindId, type KindSpec, type KubeObject } from '@capstan-gitops/core';
import type { SharedServices } from '../../../services/SharedServices';

/** The object behind a placement's `rollout` or `delivery`, or the workload itself, to which that part's actions go. */
export interface ActionSubject {
  part: 'rollout' | 'delivery' | 'workload';
  host: ProviderHost<Provider<DeliveringObject>>;
  kind: KindSpec;
  source: SourceState | undefined;
  target: ActionTarget<DeliveringObject>;
  /** Gives a new reader, and the sources that it draws on. */
  reads: {
    readerFor(host: ProviderHost): {
      objects: ObjectReader;
      read: (SourceState | undefined)[];
      searched: (SourceState | undefined)[];
    };
  };
}

/** Watches one provider's kinds, and keeps its errors from reaching anything else. */
export class ProviderHost<P extends Provider<never> = Provider<never>> {
  readonly gap: { part: string; title: string };
  readonly #kinds = new Map<ProviderKind, IndexedKind>();
  readonly #errors: ProviderErrors;

  constructor(
    readonly provider: P,
    services: SharedServices,
    onChange: (subscriptionKeys: string[]) => void,
  ) {
    this.#errors = new ProviderErrors(it => services.logger.warn(it));
    this.gap = provider.gap ?? { part: provider.id, title: provider.title };
    for (const kind of provider.kinds ?? []) {
      const keysOf = (object: KubeObject, cluster: string) =>
        this.attempt(() => [...(kind.keysOf?.(object, cluster) ?? [])]) ?? [];
      const owned = kind.owned ? services.graph.watchOwned(kind) : undefined;
      const options = { ...services, owned, keysOf, onChange };
      this.#kinds.set(kind, new IndexedKind(kind, options));
    }
  }

  kind<T extends KubeObject>(spec: ProviderKind<T>): IndexedKind<T> {
    const kind = this.#kinds.get(spec);
    if (kind) return kind as IndexedKind<T>;
    throw new Error(`${kindId(spec)} is not among the provider's kinds`);
  }

  /** Without those of an optional kind that is withheld or not installed. The placements that miss it say so. */
  sources(): SourceState[] {
    return [...this.#kinds].flatMap(([{ discretionary }, { mirrored }]) =>
      mirrored
        .sources()
        .filter(it => !discretionary || ['live', 'stale'].includes(it.state)),
    );
  }

  /** Runs the provider's code. If that throws, it logs the error and gives nothing. */
  attempt<R extends object>(work: () => R | undefined): R | undefined {
    return this.#errors.attempt(this.provider, work);
  }

  /** The gap leaves out the error itself, which may quote another team's object. */
  failureIn(cluster: string): Gap {
    const { id, title } = this.provider;
    return {
      type: 'unavailable',
      cluster,
      state: 'failed',
      part: id,
      title,
      reason: `The ${title} provider failed on this workload. The error is in the backend's log.`,
    };
  }
}
