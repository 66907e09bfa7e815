import type { Health } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KubeObject, Repository } from '../../extensions/providerApi';

// Every change of these objects signals pages. So they hold nothing that a routine
// reconcile rewrites, such as `resourceVersion` or the time of the Ready condition.

/** Another Flux object in the same cluster. */
export interface Reference {
  kind: string;
  namespace: string;
  name: string;
}

/** What an object's conditions come to. */
export interface State {
  health: Health;
  /** The reason of the Ready condition. */
  reason?: string;
  /** The reason of the condition that has the cause, such as UpgradeFailed behind RollbackSucceeded. */
  cause?: string;
  /** Why it is not healthy, without values or credentials. It may name other teams' objects. */
  message?: string;
  /** What Flux did about a failed release, in Flux's words. */
  remedy?: string;
  /** Set when the release before the failed one runs again. */
  isRolledBack?: true;
  /** Set when Flux has stopped retrying. */
  isStalled?: true;
  /** ISO time at which the failure began. */
  since?: string;
}

export interface FluxObject extends KubeObject {
  generation: number;
  isSuspended: boolean;
  state: State;
  /** Names what is being reconciled. It stays the same through retries and routine runs. */
  attempt: string;
}

/** The Secret or ConfigMap, beside the object, that says which cluster it deploys to. */
export interface KubeConfigReference {
  secretName?: string;
  key?: string;
  configMapName?: string;
}

interface DelivererFields extends FluxObject {
  labels: Record<string, string>;
  /** Without those in which a tool keeps a copy of the spec. */
  annotations: Record<string, string>;
  /** For a HelmRelease with a chart template, the source of its HelmChart. */
  sourceRef?: Reference;
  /** Whether its status has shown that the controller allows `sourceRef`. */
  isSourceAllowed: boolean;
  /** Whether the controller has been through the present spec without waiting for anything. */
  isSpecApplied: boolean;
  dependsOn: Reference[];
  /** Its components or its chart's value files, from the source's root. */
  alsoReads?: string[];
  kubeConfig?: KubeConfigReference;
  /** `spec.targetNamespace`, else its own namespace. */
  targetNamespace: string;
  /** The ids of all that it has applied, sorted. Absent if it keeps none, which is not the same as empty. */
  inventory?: string[];
  isDeleting?: true;
  /** The token of the last request to reconcile. */
  requestedAt?: string;
  /** Set if the Kustomization that applies it sets `spec.suspend`, and would put that back. */
  isSuspendInGit?: true;
}

/** A source's revision, and for an artifact the revision that it was built from. */
export interface AppliedRevision {
  revision: string;
  originRevision?: string;
  /** Set if `sourceRef` has changed since it was applied. */
  isOfEarlierSource?: true;
}

/** An entry of a Kustomization's history. Times are in milliseconds. */
export interface Apply {
  /** Of the manifests. */
  digest: string;
  outcome: string;
  /** The run that brought them, if its revision is known. */
  run?: AppliedRevision & { startedAt: number };
  finishedAt: number;
  /** Set if they had been applied before, by runs that Flux has forgotten. */
  isReturn?: true;
  /** The last revision that gave the same manifests. */
  latest: AppliedRevision;
}

export interface Kustomization extends DelivererFields {
  kind: 'Kustomization';
  path: string;
  /** `spec.prune`. */
  prunes: boolean;
  lastAppliedRevision?: string;
  lastAttemptedRevision?: string;
  /** What the cluster runs. It is ahead of `lastAppliedRevision` until health checks pass. */
  running?: AppliedRevision;
  /** ISO time at which the manifests that last succeeded were first applied. */
  deployedAt?: string;
  /** Oldest first. */
  applies: Apply[];
  /** The run that is applying a new revision. A routine one is left out. */
  applying?: Apply['run'];
  /** Whether its folder or inventory shows that it is not one service's. */
  spansServices: boolean;
}

/** An entry of a HelmRelease's history. */
export interface Release {
  version: number;
  /** Helm's word, such as deployed, superseded or failed. */
  status: string;
  chartName?: string;
  chartVersion?: string;
  ociDigest?: string;
  /** ISO time at which it began. */
  deployedAt?: string;
  /** Of the values. It is only compared. */
  configDigest?: string;
  isRollback?: true;
  /** In milliseconds, if it was seen. */
  finishedAt?: number;
  /** When a Kustomization wrote the spec that it answers, in milliseconds. */
  promptedAt?: number;
}

export interface HelmRelease extends DelivererFields {
  kind: 'HelmRelease';
  /** A chart template's chart: a name, or a path in the source. */
  chart?: string;
  /** The HelmChart that was made from the template. */
  helmChart?: Reference;
  /** Newest first. */
  releases: Release[];
  /** Set if the latest release failed, and it is known whether that was after its manifests were applied. */
  lastFailure?: { version: number; isApplied: boolean };
  /** The release that Helm is making now. */
  releasing?: Omit<Release, 'version' | 'status'> & { startedAt: number };
  /** Helm's name for it, if Flux has put the target namespace before its own. */
  generatedRelease?: string;
  /** The chart version that last succeeded, for an object without `releases`. */
  lastAppliedRevision?: string;
  lastAttemptedRevision?: string;
}

/** An object that applies others. */
export type Deliverer = Kustomization | HelmRelease;

export type SourceKind =
  | 'GitRepository'
  | 'OCIRepository'
  | 'HelmRepository'
  | 'HelmChart'
  | 'Bucket'
  | 'ExternalArtifact';

export interface Source extends FluxObject {
  kind: SourceKind;
  /** Set if source-controller does not fetch it, and so ignores a request to. */
  isStatic?: true;
  /** Absent for a HelmChart, an ExternalArtifact and an address that cannot be read. */
  repository?: Repository;
  /** What it last fetched, which it keeps while it fails. */
  artifact?: AppliedRevision & {
    originRepository?: Repository;
    fetchedAt?: number;
  };
  /** The branch that a GitRepository follows. */
  branch?: string;
  /** The commits or digests that it has been seen to hold, and their address then. Newest first. */
  fetches: { hash: string; repository?: Repository }[];
  /** For a HelmChart that helm-controller made: its HelmRelease, as `namespace/name`. */
  madeFor?: string;
  /** These three are a HelmChart's. */
  chart?: string;
  alsoReads?: string[];
  sourceRef?: Reference;
}
