import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type {
  Health,
  InfrastructureRole,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CompositionPackage,
  CompositionTemplate,
  KindSpec,
  KubeObject,
  PackageRevision,
  TeraSkyEntity,
  TeraSkyInstanceSettings,
} from '@capstan-gitops/core';

/** @public */
export type GroupKind = Pick<KindSpec, 'group' | 'kind'>;

/**
 * What an object's own status says.
 *
 * @public
 */
export interface Verdict {
  health: Health;
  /** The controller's own word, such as Creating. */
  phase?: string;
  /**
   * Give an instance's or a part's message whole: Capstan takes the private values
   * out of it, and then shortens it. A definition's is shown as it is.
   */
  message?: string;
  /** ISO time since which it has been so. */
  since?: string;
  /** If each retry may renew `since`: when the failure began. It counts only while `since` is recent. */
  earliest?: string;
}

/**
 * A kind that a definition adds to a cluster.
 *
 * @public
 */
export interface DefinedKind extends GroupKind {
  role: Extract<InfrastructureRole, 'claim' | 'composite' | 'instance'>;
  /** The served versions, with the one to watch first. */
  versions: string[];
  namespaced: boolean;
  /** Default: what the API server's discovery says. */
  plural?: string;
  /** The labels by which its CRD shows that it was made from this definition. */
  crdLabels?: Record<string, string>;
  /** The kinds that the definition can make, for a `readInstance` that needs them. */
  partKinds?: GroupKind[];
}

/**
 * An object that defines kinds, such as an XRD.
 *
 * @public
 */
export interface CompositionDefinition extends KubeObject {
  /** The kind that people ask for comes first. */
  kinds: DefinedKind[];
  verdict: Verdict;
}

/**
 * Names an object in the cluster of the instance that refers to it.
 *
 * @public
 */
export interface PartRef extends GroupKind {
  /** Shown for a part that is not found. */
  version?: string;
  /** It does not count for a cluster-scoped kind. */
  namespace: string;
  name: string;
}

/**
 * What an instance says of itself. A tenant may have written any of it, so a
 * part counts only if it names the instance in turn.
 *
 * @public
 */
export interface InstanceReading {
  verdict: Verdict;
  /** The parts that it lists. */
  parts: PartRef[];
  /** Where to look for the parts that it does not list. */
  search?: { kinds: GroupKind[]; namespaces: string[] };
  /** The claim that it was made for. The two are one thing. */
  claim?: PartRef;
  /** The name of the template that was chosen for it. */
  composition?: string;
  /** What no message may quote: every string and number in it. Default: its `spec`, and its `status` less the conditions. */
  privateFields?: unknown;
}

/**
 * What any object says of where it came from.
 *
 * @public
 */
export interface PartMarks {
  labels: Record<string, string>;
  /** Empty for a workload. */
  annotations: Record<string, string>;
  /** What its controlling owner reference names, or else its first one. */
  controller?: GroupKind & { uid: string };
}

/**
 * The instance that an object says has made it.
 *
 * @public
 */
export interface Maker extends Partial<GroupKind> {
  uid: string;
  /** The object's name in the template. */
  partName?: string;
}

/**
 * An object that stands for something outside the cluster.
 *
 * @public
 */
export interface ManagedReading {
  verdict: Verdict;
  externalName?: string;
  /** As for an instance. */
  privateFields?: unknown;
  /** The names of objects that it refers to. They stay in messages, even if a private field repeats them. */
  publicNames?: string[];
  /** What becomes of the thing outside when this object is deleted. Absent if that is not known. */
  onDeletion?: 'deleted' | 'orphaned' | 'observed';
}

/**
 * The kinds by which a tool is extended. Each is watched only in the clusters that have its CRD.
 *
 * @public
 */
export interface PackageKinds {
  packages: KindSpec<CompositionPackage>[];
  revisions: KindSpec<PackageRevision>[];
  compositions: KindSpec<CompositionTemplate>[];
}

/**
 * What a definition adds to the form that is made from its CRD.
 *
 * @public
 */
export interface DefinitionForm {
  /** By version, the `openAPIV3Schema` as it was written, for the hints that a CRD drops. */
  schemas?: Record<string, unknown>;
  /** Set if an instance may choose among the compositions of the type `of`. */
  choice?: {
    of: { apiVersion: string; kind: string };
    /** Where under `spec` the composition's name goes. */
    path: string[];
    default?: string;
  };
}

/**
 * What forms need to know of a tool.
 *
 * @public
 */
export interface CompositionForms {
  /** The keys of `spec` that the tool has added to a CRD. It gives none for a CRD that is not its own. */
  managedFields(crd: unknown): string[];
  readDefinition(raw: unknown): DefinitionForm;
  /** It is watched only while a form is made from one of the tool's definitions. */
  compositionKind?: KindSpec<
    KubeObject & { implements: { apiVersion?: string; kind?: string } }
  >;
}

/**
 * An instance, as the TeraSky mode asks about it.
 *
 * @public
 */
export interface TeraSkySubject<D> {
  object: Required<ObjectRef>;
  uid: string;
  reading: Pick<InstanceReading, 'parts' | 'composition'>;
  /** With its plural. */
  kind: DefinedKind;
  definition: D;
  /** The names of the packages that its composition runs, in order. */
  functions: string[];
}

/**
 * A tool that turns one object into several, by a platform team's definition.
 * Each function must be pure.
 *
 * @public
 */
export interface CompositionProvider<
  D extends CompositionDefinition = CompositionDefinition,
> {
  /** Lower case, such as `crossplane`. It is the `provider` in route answers. */
  id: string;
  /** Shown on pages, such as `Crossplane`. */
  title: string;
  /** Capstan watches it in every cluster, and then the kinds that it defines. */
  definitionKind: KindSpec<D>;
  /** Its packages are shown as operators. */
  packageKinds?: PackageKinds;
  /** Without it, a form asks for all that the generated CRD has. */
  forms?: CompositionForms;
  readInstance(raw: unknown, kind: DefinedKind): InstanceReading;
  /** What TeraSky's kubernetes-ingestor would make of an instance under these settings, if anything. */
  teraSkyEntityOf?(
    subject: TeraSkySubject<D>,
    settings: TeraSkyInstanceSettings,
  ): TeraSkyEntity | undefined;
  makerOf(marks: PartMarks): Maker | undefined;
  /** Is asked about the parts of any provider's instances. It gives nothing for an object that is not its own. */
  readManaged?(raw: unknown): ManagedReading | undefined;
  /** The same, for the tool's other kinds, if Kubernetes' conventions would misjudge them. */
  verdictOf?(raw: unknown): Verdict | undefined;
}

/** @public */
export interface CapstanCompositionProvidersExtensionPoint {
  /** Throws if the id is taken. */
  addCompositionProvider<D extends CompositionDefinition>(
    provider: CompositionProvider<D>,
  ): void;
}

/**
 * Lets a module of the `capstan` plugin add a tool that composes infrastructure.
 *
 * @public
 */
export const capstanCompositionProvidersExtensionPoint =
  createExtensionPoint<CapstanCompositionProvidersExtensionPoint>({
    id: 'capstan.composition-providers',
  });
