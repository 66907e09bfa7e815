import { kindNamed, type ProviderKind } from '../../extensions/providerApi';
import { parseInventoryId } from './inventory';
import type {
  Deliverer,
  HelmRelease,
  Kustomization,
  Source,
  SourceKind,
} from './model';
import { readHelmRelease } from './readHelmRelease';
import { readKustomization } from './readKustomization';
import { readSource } from './readSource';

const GROUPS = 'toolkit.fluxcd.io';

/** Where only the operators of Flux can make an object. */
export const FLUX_NAMESPACE = 'flux-system';

/** Whether objects of a group may have an operator that makes workloads for them. */
export const isOperatorsGroup = (group: string) =>
  group.includes('.') && !group.endsWith('.k8s.io') && !group.endsWith(GROUPS);

/** A workload that an operator makes has no labels of Flux's, and is found by its owner's id. */
const customResourcesOf = ({ inventory = [] }: Deliverer) =>
  inventory.filter(id => {
    const entry = parseInventoryId(id);
    return entry?.namespace && isOperatorsGroup(entry.group);
  });

const delivering = {
  // Without the role, only the workloads that Flux has labelled miss anything.
  discretionary: true,
  listFirst: true,
  keysOf: customResourcesOf,
};

export const kustomizationKind: ProviderKind<Kustomization> = {
  ...kindNamed(`kustomize.${GROUPS}`, 'Kustomization', 'v1', 'v1beta2'),
  ...delivering,
  project: raw => readKustomization(raw),
  reproject: readKustomization,
};

export const helmReleaseKind: ProviderKind<HelmRelease> = {
  ...kindNamed(`helm.${GROUPS}`, 'HelmRelease', 'v2', 'v2beta2', 'v2beta1'),
  ...delivering,
  project: raw => readHelmRelease(raw),
  reproject: readHelmRelease,
};

function sourceKind(kind: SourceKind, plural: string): ProviderKind<Source> {
  return {
    ...kindNamed(`source.${GROUPS}`, kind, 'v1', 'v1beta2'),
    plural,
    discretionary: true,
    project: raw => readSource(kind, raw),
    reproject: (raw, held) => readSource(kind, raw, held),
  };
}

/** By kind, in the order in which `flux trace` tries their labels. */
export const DELIVERER_KINDS: Record<
  Deliverer['kind'],
  ProviderKind<Deliverer>
> = { Kustomization: kustomizationKind, HelmRelease: helmReleaseKind };

/** By kind. */
export const SOURCE_KINDS: ReadonlyMap<string, ProviderKind<Source>> = new Map(
  [
    sourceKind('GitRepository', 'gitrepositories'),
    sourceKind('OCIRepository', 'ocirepositories'),
    sourceKind('HelmRepository', 'helmrepositories'),
    sourceKind('HelmChart', 'helmcharts'),
    sourceKind('Bucket', 'buckets'),
    sourceKind('ExternalArtifact', 'externalartifacts'),
  ].map(it => [it.kind, it]),
);

export const FLUX_KINDS: ProviderKind[] = [
  ...Object.values(DELIVERER_KINDS),
  ...SOURCE_KINDS.values(),
];
