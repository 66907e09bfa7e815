import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type { ModuleLoading } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  EvaluatedMicroFrontend,
  Registry,
} from '@capstan-gitops/core/microfrontends';

/**
 * What the Microfrontends tab asks of a server that runs in the same backend.
 *
 * @public
 */
export interface MicrofrontendServer {
  /** The cluster that it serves. */
  readonly cluster: string;
  /** Grows whenever an answer of `loadingOf` changes. */
  readonly version: number;
  /** Whether a served MicroFrontend's files load. It answers at once, and checks in the background. */
  loadingOf(
    registry: Registry,
    microFrontend: EvaluatedMicroFrontend,
  ): ModuleLoading | undefined;
  /** The tab sets it, to hear when `version` grows. */
  onChange?: () => void;
}

/** @public */
export interface CapstanMicrofrontendServerExtensionPoint {
  setServer(server: MicrofrontendServer): void;
}

/**
 * Lets the microfrontend server's module tell the `capstan` plugin that it runs.
 *
 * @public
 */
export const capstanMicrofrontendServerExtensionPoint =
  createExtensionPoint<CapstanMicrofrontendServerExtensionPoint>({
    id: 'capstan.microfrontend-server',
  });
