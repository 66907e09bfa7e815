import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Registry } from '@capstan-gitops/core/microfrontends';

/**
 * The microfrontends of one cluster.
 *
 * @public
 */
export interface MicrofrontendCluster {
  readonly name: string;
  /** Evaluated on demand. It is the same object until something changes. */
  registry(): Registry;
  /** The sources of Polyfea's three kinds and, once a MicroFrontend names a Service, of Services. */
  sources(): SourceState[];
  /** Whether every source is live or not installed, so that the registry is up to date. */
  isCurrent(): boolean;
}

/** @public */
export interface MicrofrontendIndexService {
  /** When the feature is off, nothing is watched and there are no clusters. */
  readonly isEnabled: boolean;
  /** In the order of their environments. */
  clusters(): MicrofrontendCluster[];
  cluster(name: string): MicrofrontendCluster | undefined;
  /**
   * Calls the listener, once for a burst of changes, when a cluster's registry
   * or sources may have changed, or the cluster has gone.
   */
  onChange(listener: (change: { cluster: string }) => void): () => void;
}
