import type { Requirement } from '../kubernetes';

export interface ExtraKind {
  kind: string;
  group: string;
  version: string;
  plural: string;
}

/** Limits the namespaces from which an owner's components may be claimed. */
export interface ClaimRule {
  /** A full entity ref in lower case. */
  owner: string;
  /** Names, in which `*` stands for any text. */
  namespaces: string[];
  /** The clusters in which those namespaces count. Absent means all. */
  clusters?: string[];
}

export const LABELLED_FIELDS = [
  'owner',
  'system',
  'type',
  'lifecycle',
] as const;

export interface AdoptionSettings {
  enabled: boolean;
  /** With neither this nor its selector, every namespace is included. */
  includedNamespaces?: string[];
  includedNamespaceSelector?: Requirement[];
  excludedNamespaces: string[];
  excludedNamespaceSelector?: Requirement[];
  /** The keys of the labels that give each field, in order of preference. */
  labels: Record<(typeof LABELLED_FIELDS)[number], string[]>;
  /** Whether a workload stays with its component when the rules would now give it another. */
  keepNames: boolean;
}

export const DEFAULT_ADOPTION: AdoptionSettings = {
  enabled: false,
  excludedNamespaces: ['kube-*'],
  labels: {
    owner: ['team', 'owner', 'toolkit.fluxcd.io/tenant'],
    system: ['app.kubernetes.io/part-of'],
    type: [],
    lifecycle: [],
  },
  keepNames: true,
};

export interface TeraSkySettings {
  enabled: boolean;
  annotationPrefix: string;
  onlyIngestAnnotatedResources: boolean;
  excludedNamespaces: string[];
  inheritOwnerFromNamespace: boolean;
  defaultOwner: string;
}

/** The same, with TeraSky's switches for the instances of each tool. */
export interface TeraSkyInstanceSettings extends TeraSkySettings {
  crossplane: {
    enabled: boolean;
    claims: { ingestAllClaims: boolean; ingestAsResources: boolean };
  };
  kro: {
    enabled: boolean;
    instances: { ingestAllInstances: boolean; ingestAsResources: boolean };
  };
}

/** Everything in the configuration that decides what a workload becomes. */
export interface WorkloadSettings {
  annotationPrefix: string;
  /** A full entity ref. Without it, the Group named like the namespace. */
  defaultOwner?: string;
  extraKinds: ExtraKind[];
  adoption: AdoptionSettings;
  terasky: TeraSkySettings;
  claims: ClaimRule[];
  /** Environment names in display order. */
  environments: string[];
  /** The environment of each cluster that has one. */
  clusterEnvironments: ReadonlyMap<string, string>;
}
