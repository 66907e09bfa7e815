import type { EntityLink } from '@backstage/catalog-model';
import type {
  Health,
  ObjectRef,
  PlacementLink,
  Problem,
  RollingUpdate,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  Exposure,
  KubeObject,
  Setback,
  StringMap,
  TypedController,
} from '../kubernetes';
import type { WorkloadControls } from './controls';
import type { WorkloadRuntime } from './runtime';
import type { LastRun, NamedRevisions, WorkloadTemplate } from './template';

/**
 * The slow-changing part of a workload or Namespace: all that entities are
 * made from. It is stored, so a change of its shape needs a migration.
 */
export interface Declaration {
  createdAt: string;
  /** Only those that Capstan reads. */
  annotations: StringMap;
  labels: StringMap;
  podLabels: StringMap;
  /** The equality part of the selector by which it finds its pods. */
  selector: StringMap;
  /** The workload whose pod template this one runs, as a Rollout may. */
  workloadRef?: { kind: string; name: string };
  /** Set for a primary: the name of the workload that a rollout controller copied it from. */
  primaryOf?: string;
  /** Set when the component key is somewhere that it has no effect. */
  misplacedKey?: 'label' | 'pod template';
  delivery?: Delivered;
  /** Set for an instance of a definition, such as a Crossplane claim. */
  instance?: InstanceFacts;
  /** Set for a workload or instance that an instance has made. */
  madeBy?: MadeBy;
}

/** What an instance is, besides its annotations. */
export interface InstanceFacts {
  group: string;
  /** Set if its kind is a kind of workload too. */
  isWorkload?: true;
  /** Set if another instance stands for it: the uid that its marks name. */
  partOf?: string;
  /** If it names no component: the one that its workloads have. */
  goesWith?: WorkloadsComponent;
  /** Set if TeraSky would make an entity of it. `api` is its definition's, and `functions` are its composition's. */
  terasky?: TeraSkyEntity & { api?: string; functions?: string[] };
}

/** The component of a workload that an instance has made. */
export interface WorkloadsComponent extends Pick<
  Claim,
  'object' | 'entityRef' | 'linkedBy'
> {
  owner?: string;
  defaultOwner: string;
}

/** What TeraSky's kubernetes-ingestor makes of an instance. */
export interface TeraSkyEntity {
  kind: 'component' | 'resource';
  type: string;
  /** A key without a slash takes TeraSky's prefix. */
  annotations: StringMap;
}

/** What an instance passes on to what it has made. The rest it tells the entity itself. */
export interface MadeBy {
  object: ObjectRef;
  /** The uid that the marks name. While they do, this outlasts the instance. */
  foundBy: string;
  /** The component that it names, or else that one of its workloads does. */
  entityRef?: string;
  /** Whether it has an entity even without its workloads. */
  hasEntity?: true;
  ignored?: true;
  traits: Pick<Traits, 'owner' | 'system' | 'catalogUrl' | 'sharedWith'>;
  /** The label that gave the owner, if one did. */
  ownerLabel?: string;
  environment?: string;
  defaultOwner?: string;
}

/** What the object that delivers a workload, such as an Application, passes on to it. */
export interface Delivered {
  object: ObjectRef;
  annotations: StringMap;
  labels: StringMap;
  /** Set if a tenant could have made the object. It says how to show that none did. */
  unverified?: string;
  /** Set if it did not list the workload. It is then not kept once it is known to disown that. */
  isTentative?: boolean;
  /** Set if it delivers unrelated services, so that its name is none of theirs. */
  isCatchAll?: boolean;
  /** The name that its tool made up for its Helm release, such as `shop-cart` for `cart`. */
  generatedRelease?: string;
  /** The lookup that found it. While the workload still leads there, it outlasts the object. */
  foundBy: string;
}

/** The fast-changing part of a workload. It never reaches the catalog. */
export interface WorkloadStatus {
  images: string[];
  replicas?: { ready: number; desired: number };
  health?: Health;
  message?: string;
  update?: RollingUpdate;
}

/** What a workload's status gives a diagnosis to go on. */
export interface WorkloadSigns {
  refusal?: Setback;
  stall?: Setback;
  /** These two are a CronJob's. */
  schedule?: string;
  timeZone?: string;
}

export interface Declared extends KubeObject {
  declaration: Declaration;
}

export interface Workload extends Declared {
  status: WorkloadStatus;
  runtime?: WorkloadRuntime;
  controller?: TypedController;
  controls?: WorkloadControls;
  template?: WorkloadTemplate;
  namedRevisions?: NamedRevisions;
  lastRun?: LastRun;
  signs?: WorkloadSigns;
  /** The annotation in which the Argo CD plugin lists its warnings. */
  policyWarnings?: string;
  /** For a Service that is only an alias of another host. */
  externalName?: string;
  /** Set for a Service. */
  exposure?: Exposure;
}

/** The fields of which an entity has one value. */
export const SINGLE_FIELDS = [
  'owner',
  'title',
  'description',
  'type',
  'lifecycle',
  'system',
  'subcomponentOf',
  'catalogUrl',
] as const;

export type SingleTraits = Partial<
  Record<(typeof SINGLE_FIELDS)[number], string>
>;

/** What annotations say about a component, made valid. Refs are in full. */
export interface Traits extends SingleTraits {
  tags?: string[];
  links?: EntityLink[];
  dependsOn?: string[];
  providesApis?: string[];
  consumesApis?: string[];
  /** The other teams with which it is willing to run the component. */
  sharedWith?: string[];
  /** Entity annotations that the user set by hand. */
  annotations?: StringMap;
}

/** Where a value is written. Without `label`, it is an annotation. */
export interface Origin {
  on: 'workload' | 'delivery' | 'namespace';
  label?: string;
}

/** `tenant` is the Namespace's owner. */
export type Origins = Partial<
  Record<keyof SingleTraits | 'component' | 'tenant', Origin>
>;

/** What gave an adopted workload's component its name. */
export type NameRule =
  | 'name'
  | 'label'
  | 'prefix'
  | 'release'
  | 'delivery'
  | 'namespace'
  | 'sibling'
  | 'instance'
  | 'made'
  | 'kept'
  | 'found';

/** A System that adoption or the TeraSky mode makes. */
export interface GeneratedSystem {
  ref: string;
  type?: string;
  domain?: string;
}

/**
 * A workload's statement that it is a placement of a component, or an instance's
 * that it belongs to a component or Resource. It is stored, so a change of its shape needs a migration.
 */
export interface Claim {
  entityRef: string;
  /** The component that it asked for, if that is another team's. */
  requested?: string;
  /** Its team, where the annotations do not say: by its Namespace's name, a rule or its file. */
  tenant?: string;
  /** Set when it is listed as a placement, and changes nothing else on the entity. */
  guest?: true;
  /** For a guest or partner: the owner that it named. It is not listed if the entity gets another. */
  host?: string;
  /** Set on guests when they are all that is left of a component. */
  isAlone?: true;
  /** Set when another team shares the entity with its team. Its owner and file annotations are ignored. */
  partner?: true;
  object: ObjectRef;
  createdAt: string;
  linkedBy: Exclude<PlacementLink, 'selector'>;
  environment?: string;
  /** From the workload, and what delivers it. */
  own: Traits;
  /** From its Namespace. */
  inherited: SingleTraits;
  /** For the values that are not annotations of the workload or its Namespace. */
  origins?: Origins;
  /** Set if a value, or the name, comes from it. */
  deliveredBy?: ObjectRef;
  namedBy?: NameRule;
  /** Set for an adopted worker, job or data store. */
  supporting?: true;
  /** For fields that no placement sets. */
  defaults: SingleTraits & { owner: string };
  /** The labels by which the stock Kubernetes plugin can find the workload. */
  matchLabels: StringMap;
  /** The values that its primary's pods have for those labels, if any differs. */
  primaryLabels?: StringMap;
  /** As in the tracking annotation: `name` or `namespace_name`. */
  argoApplication?: string;
  generatedSystem?: GeneratedSystem;
  /** For a Service or borrowed Deployment: the key of the workload it goes with. */
  follows?: string;
  instance?: Pick<InstanceFacts, 'group' | 'isWorkload'>;
  problems: Problem[];
}

/** Whether a claim or declaration is a workload's, and not only an instance's. */
export const isOfWorkload = ({ instance }: Pick<Claim, 'instance'>) =>
  !instance || instance.isWorkload === true;

export const systemOf = ({ own, inherited, defaults }: Claim) =>
  own.system ?? inherited.system ?? defaults.system;

/**
 * A namespaced kind whose objects can be placements. Each function is given
 * the object as the API server sent it, and must be pure.
 */
export interface WorkloadKind {
  kind: string;
  /** Empty for the core group. */
  group: string;
  /** In order of preference. One served version is watched. */
  versions: string[];
  plural: string;
  /** The source of its images and pod labels. Default: `spec.template`. */
  podTemplate?(object: unknown): unknown;
  /** The labels by which it finds its pods. Default: `spec.selector.matchLabels`. */
  selector?(object: unknown): StringMap;
  /** Another workload in its namespace, whose pod template it runs. */
  workloadRef?(object: unknown): Pick<ObjectRef, 'kind' | 'name'> | undefined;
  /** Default: from its `Failed`, `Ready`, `Available` or `Complete` condition. */
  status?(object: unknown): Omit<WorkloadStatus, 'images'>;
}

/** The part of a kind that reads its objects. */
export type WorkloadReaders = Pick<
  WorkloadKind,
  'selector' | 'workloadRef' | 'status'
>;
