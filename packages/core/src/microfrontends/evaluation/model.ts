import type { DependencyRow } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { StringMap } from '../../kubernetes';
import type {
  NamespacedName,
  PolyfeaObject,
  PolyfeaShape,
} from '../resources/model';
import type { FrontendClass } from '../resources/readClass';
import type { MicroFrontend } from '../resources/readMicroFrontend';
import type { ReportedStatus } from '../resources/readStatus';
import type { WebComponent } from '../resources/readWebComponent';

/** What is known of a Service. It is `missing` only if a live list lacks it. */
export type ServiceLookup =
  | { state: 'found'; externalName?: string; selector?: StringMap }
  | { state: 'missing' }
  | { state: 'unknown'; reason: string };

/** One cluster's resources, in any order. */
export interface RegistryInput {
  /** `v0.4` where classes are namespaced. By default the classes themselves tell. */
  shape?: PolyfeaShape;
  classes: readonly FrontendClass[];
  microFrontends: readonly MicroFrontend[];
  webComponents: readonly WebComponent[];
  service(ref: NamespacedName): ServiceLookup;
  /** The kinds that could not be listed, so that nothing is concluded from an absence. */
  unread?: { classes?: boolean; microFrontends?: boolean };
}

/** A status as Capstan computes it. */
export interface Status extends ReportedStatus {
  phase: string;
}

export interface MicroFrontendStatus extends Status {
  phase: 'Ready' | 'Rejected' | 'Pending' | 'Failed';
  frontendClassRef: NonNullable<Status['frontendClassRef']>;
}

/** An object, and its status as Capstan computes it. */
export interface Evaluated<T extends PolyfeaObject = PolyfeaObject> {
  /** `namespace/name`, or the name alone for a cluster-scoped class. */
  id: string;
  object: T;
  status: Status;
}

export interface EvaluatedClass extends Evaluated<FrontendClass> {
  /** The ids of the MicroFrontends bound to it, by policy alone, oldest first. */
  accepted: string[];
  rejected: string[];
}

/** One entry of `dependsOn`. */
export interface Dependency extends Pick<
  DependencyRow,
  'name' | 'state' | 'message'
> {
  /** The MicroFrontend that it was taken to mean. */
  id?: string;
}

export interface EvaluatedMicroFrontend extends Evaluated<MicroFrontend> {
  status: MicroFrontendStatus;
  /** The class that it is bound to, whether accepted or rejected. */
  classId?: string;
  /** Its key in a context area: the name, or the id if the class has an older one of the same name. */
  key: string;
  /** Absent for an external `uri`. */
  service?: ServiceLookup;
  dependencies: Dependency[];
  /** Whether it is Ready, and so is all that it depends on. */
  isServed: boolean;
  /** Why it is not served. */
  obstacle?: string;
  /** The ids of the WebComponents that refer to it. */
  webComponents: string[];
}

export interface EvaluatedWebComponent extends Evaluated<WebComponent> {
  /** The Polyfea version by whose rules its display rules are read. */
  shape: PolyfeaShape;
  /** Set when the MicroFrontend that it refers to exists. */
  microFrontendId?: string;
}

/** One cluster's microfrontends. Each map is by id, oldest object first. */
export interface Registry {
  shape: PolyfeaShape;
  classes: ReadonlyMap<string, EvaluatedClass>;
  microFrontends: ReadonlyMap<string, EvaluatedMicroFrontend>;
  webComponents: ReadonlyMap<string, EvaluatedWebComponent>;
}
