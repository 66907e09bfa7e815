import type {
  InfrastructureRole,
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Declaration, KubeObject } from '@capstan-gitops/core';
import type {
  CompositionDefinition,
  CompositionProvider,
  DefinedKind,
  InstanceReading,
  Maker,
  ManagedReading,
  Verdict,
} from '../extensions/compositionProviders';

/**
 * What is kept of an instance, or of a part of one.
 *
 * @public
 */
export interface ComposedObject extends KubeObject {
  apiVersion: string;
  role: InfrastructureRole;
  verdict: Verdict;
  /** By its own account, one for each provider that recognises its marks. */
  makers: Maker[];
  externalName?: string;
  onDeletion?: ManagedReading['onDeletion'];
  /** Set for an instance. */
  instance?: Omit<InstanceReading, 'verdict' | 'privateFields'> & {
    declaration: Declaration;
    /** Set if it names more parts than are kept. */
    isTruncated?: true;
  };
}

/**
 * A definition, with the annotations and labels that Capstan reads.
 *
 * @public
 */
export interface DeclaredDefinition extends CompositionDefinition {
  declaration: Declaration;
}

/**
 * A kind of instance that a cluster serves, and where it comes from.
 *
 * @public
 */
export interface InstanceKind extends DefinedKind {
  cluster: string;
  plural: string;
  provider: CompositionProvider;
  /** The name of its definition. */
  definition: string;
}

/**
 * An object that the index holds, and where it is.
 *
 * @public
 */
export interface Composed {
  object: Required<ObjectRef>;
  found: ComposedObject;
}

/**
 * One kind in one cluster, as trees read it.
 *
 * @public
 */
export interface ComposedKind {
  readonly namespaced: boolean;
  get(namespace: string, name: string): ComposedObject | undefined;
  /** The objects that name this uid as their maker's. */
  madeBy(uid: string): ComposedObject[];
  sourceOf(namespace: string): SourceState | undefined;
}

/**
 * What is known of an object from elsewhere than its status, such as its Events.
 *
 * @public
 */
export interface Refinement extends Omit<Verdict, 'earliest'> {
  /** Takes the place of the cause's own title. */
  title?: string;
}

/**
 * What changed in one turn of the event loop.
 *
 * @public
 */
export interface InfrastructureChange {
  /** The instances that came, went or changed. */
  instances: Required<ObjectRef>[];
  /** The instances in whose tree anything did, those above included. */
  trees: Required<ObjectRef>[];
  /** The clusters in which a definition, the set of watched kinds or the state of a watch did. */
  clusters: string[];
}
