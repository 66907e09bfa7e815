import type { KubeObject } from '../../kubernetes/objects';
import { type StandInKind, standInKind } from '../crds';

const READY = '.status.conditions[?(@.type=="Ready")]';
const SOURCE_API = 'source.toolkit.fluxcd.io/v1';

const fluxKind = (apiVersion: string, kind: string) =>
  standInKind(apiVersion, kind, {
    statusSubresource: true,
    columns: { Ready: `${READY}.status`, Status: `${READY}.message` },
  });

export const GIT_REPOSITORY = fluxKind(SOURCE_API, 'GitRepository');
export const HELM_CHART = fluxKind(SOURCE_API, 'HelmChart');
export const KUSTOMIZATION = fluxKind(
  'kustomize.toolkit.fluxcd.io/v1',
  'Kustomization',
);
export const HELM_RELEASE = fluxKind(
  'helm.toolkit.fluxcd.io/v2',
  'HelmRelease',
);

/** Every kind of the source, kustomize and helm controllers. */
export const FLUX_KINDS = [
  GIT_REPOSITORY,
  ...['OCIRepository', 'HelmRepository', 'Bucket', 'ExternalArtifact'].map(
    kind => fluxKind(SOURCE_API, kind),
  ),
  HELM_CHART,
  KUSTOMIZATION,
  HELM_RELEASE,
];

export const collectionOf = ({ apiVersion, plural }: StandInKind) =>
  `/apis/${apiVersion}/${plural}`;

export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

export interface Reference {
  kind?: string;
  name: string;
  namespace?: string;
}

/** An object that has been applied. `id` is `NAMESPACE_NAME_GROUP_KIND`. */
export interface InventoryEntry {
  id: string;
  v: string;
}

export type FluxObject<Spec = object, Status = object> = KubeObject<
  unknown,
  Partial<Status> & {
    conditions?: Condition[];
    inventory?: { entries: InventoryEntry[] };
  }
> & {
  spec: Spec & { suspend?: boolean; interval?: string; retryInterval?: string };
};

export const readyOf = ({ status }: FluxObject) =>
  status?.conditions?.find(({ type }) => type === 'Ready');
