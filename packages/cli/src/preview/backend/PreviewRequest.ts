import type { PreviewOptions } from '@capstan-gitops/backstage-plugin-catalog-backend-module-capstan/preview';
import type { Environment } from '../../Command';
import type { PreviewFlags } from '../options';

export interface FluxObjectName {
  kind: 'Kustomization' | 'HelmRelease';
  namespace?: string;
  name: string;
}

/** What delivers the objects of one argument. */
export interface Deliverer {
  application?: string;
  flux?: FluxObjectName;
}

export interface PreviewRequest {
  flags: PreviewFlags;
  /** Empty if clusters are to be read. */
  paths: (Deliverer & { path: string })[];
  catalog: PreviewOptions['catalog'];
  env: Environment;
  warn(message: string): void;
}
