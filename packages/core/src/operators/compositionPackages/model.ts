import type { Health } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KubeObject } from '../../kubernetes';

/** All its text is sent to pages, so it must hold no credentials. */
export interface PackageStatus {
  health: Health;
  /** The controller's own word. */
  phase?: string;
  message?: string;
  /** ISO time since which it has been so. */
  since?: string;
}

export interface PackageRelease {
  /** Where it is pulled from, without credentials. */
  source: string;
  version?: string;
}

/** Something that a composition tool installs to extend itself, such as a provider. */
export interface CompositionPackage extends KubeObject {
  group: string;
  kind: string;
  /** Its kind, ready to show, such as `Crossplane Provider`. */
  label: string;
  /** The release that its spec asks for. */
  wanted: PackageRelease;
  /** The last release that was unpacked. */
  unpacked?: PackageRelease;
  status: PackageStatus;
}

/** One release of a package. At most one is active. */
export interface PackageRevision extends KubeObject {
  packageUid: string;
  release: PackageRelease;
  isActive: boolean;
  /** The names of the CRDs that it installed. A CRD that names it as an owner counts too. */
  crds: string[];
  /** The names of the definitions that it installed. */
  definitions: string[];
  /** The key of the label by which its pods name it. */
  podLabel?: string;
  description?: string;
  status: PackageStatus;
}

/** A template that instances choose by name. */
export interface CompositionTemplate extends KubeObject {
  /** The packages that run when it is used. */
  packages: { kind: string; name: string }[];
}
