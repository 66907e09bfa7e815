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

export interface TeraSkySettings {
  enabled: boolean;
  annotationPrefix: string;
  onlyIngestAnnotatedResources: boolean;
  excludedNamespaces: string[];
  inheritOwnerFromNamespace: boolean;
  defaultOwner: string;
}

/** Everything in the configuration that decides what a workload becomes. */
export interface WorkloadSettings {
  annotationPrefix: string;
  /** A full entity ref. Without it, the Group named like the namespace. */
  defaultOwner?: string;
  extraKinds: ExtraKind[];
  adoption: { enabled: boolean; excludedNamespaces: string[] };
  terasky: TeraSkySettings;
  claims: ClaimRule[];
  /** Environment names in display order. */
  environments: string[];
  /** The environment of each cluster that has one. */
  clusterEnvironments: ReadonlyMap<string, string>;
}
