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
