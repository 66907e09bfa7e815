import type {
  FormFieldSchema,
  FormViolation,
  KatalogProblem as ReportedProblem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Fields } from '../kubernetes';

/** An error or a warning about a Katalog file. */
export interface KatalogProblem extends ReportedProblem {
  /** Such as `spec.crds.shop.serve.fields.image.order`. Empty for the whole file. */
  key: string;
}

/** A comparison or a test of the clock, with shorthands spelled out. Plain JSON. */
export interface Condition {
  /** A dotted path, a form's key, or a template. */
  field?: string;
  /** All must hold. */
  comparisons: { operator: string; value: string }[];
  valueType?: string;
  time?: { after?: string; before?: string };
  dayOfWeek?: { in?: string[]; notIn?: string[] };
  cron?: string;
  /** How long after each `cron` tick the condition holds. */
  durationSeconds?: number;
  negate?: boolean;
}

/** All of `when` and one of `or` must hold. An empty list holds. */
export interface Guard {
  when?: Condition[];
  or?: Condition[];
}

/**
 * `array` and `object` come only from a CRD. As input they also take text:
 * JSON, or for an array items split at commas or lines.
 */
export type FormFieldType = FormFieldSchema['type'];

/** One input of a form. Plain JSON. */
export interface FormField
  extends
    Guard,
    Omit<FormFieldSchema, 'when' | 'or' | 'namesOwner' | 'namesComponent'> {
  key: string;
  /** Where the value goes, such as `['metadata', 'labels', 'team']`. */
  path: string[];
  /**
   * The optional object that holds it, such as `spec.backup`. Only an answer
   * makes that object: a default or an unchecked box applies once it is there.
   */
  group?: string;
  /** Whether its group cannot do without it. */
  requiredInGroup?: boolean;
  /** 0 if unset. */
  order: number;
  enum?: string[];
}

/** The flat input: `name`, and a value for each field's key. Other keys are dropped. */
export type FormInput = Fields;

export type Violation = FormViolation;

/** What a resource is judged against, besides itself. */
export interface ReviewContext {
  /** Without it the result is repeatable, and a condition on the clock is an error. */
  now?: Date;
  /**
   * The kind's instances, which may include the resource. Needed only if the
   * target `usesInstances`; without them, `unique` is an error.
   */
  instances?: readonly Fields[];
  /** Of the component's annotations. The default is `farm.io`. */
  annotationPrefix?: string;
}

export interface InputContext extends ReviewContext {
  /** The `openAPIV3Schema` of the CRD's version. */
  schema?: unknown;
  /** The resource being edited. It keeps its name, namespace and all that the form does not own. */
  current?: Fields;
}

export interface Child {
  /** A whole manifest, without owner references. */
  object: Fields;
  /** From `onCreate`: to be created if it is missing, and never updated. */
  once: boolean;
  /** The Katalog names its namespace in plain text, so the resource had no say in it. */
  hasFixedNamespace: boolean;
}

export interface ResourceReview {
  /** Warnings too. In the order of the rules. */
  violations: Violation[];
  /** Empty if any violation is an error. */
  children: Child[];
}

export interface InputReview extends ResourceReview {
  /**
   * `invalid` is a 422. `refused` is a 400: the name or namespace is not valid
   * or cannot be worked out, and no field's violation explains why. For both,
   * the first error among the violations is the message.
   */
  outcome: 'accepted' | 'invalid' | 'refused';
  /** As far as it could be built. */
  resource: Fields;
  /** Empty if unknown. */
  name: string;
  /** Empty if unknown, or if the kind is not namespaced. */
  namespace: string;
  /** The keys of the fields that this input hides. */
  hidden: string[];
  /** The fields' groups that the resource has. */
  groups: string[];
}

/** One field of a {@link FormDefinition}. What it leaves out comes from the kind's CRD. */
export interface FormFieldDefinition {
  label?: string;
  hint?: string;
  placeholder?: string;
  category?: string;
  required?: boolean;
  order?: number;
  type?: 'string' | 'integer' | 'number' | 'boolean' | 'enum';
  enum?: string[];
}

/**
 * A form for a kind that an operator runs. Plain JSON. Apart from `apiTypes`, the
 * keys mean what they do under a Katalog's `serve`.
 */
export interface FormDefinition {
  apiTypes: { group: string; version: string; kind: string; plural: string };
  target?: string;
  description?: string;
  category?: string;
  /** A name or a template. Leave it out for a cluster-scoped kind. */
  namespace?: string;
  /** By their dotted path under `spec`. */
  fields?: Record<string, FormFieldDefinition>;
  labels?: Record<string, FormFieldDefinition>;
  annotations?: Record<string, FormFieldDefinition>;
}

/** A form that asks for all of a kind's `spec`. Plain JSON. */
export interface SchemaFormDefinition extends Pick<
  FormDefinition,
  'apiTypes' | 'target' | 'description' | 'category'
> {
  /** Default: the kind. */
  title?: string;
  namespaced: boolean;
  /** A name or a template. Without it, the form of a namespaced kind asks for one. */
  namespace?: string;
  /** The `openAPIV3Schema` of the CRD's version. */
  schema: unknown;
  /** The schema that the CRD was generated from, whose `x-ui-` hints a CRD cannot hold. */
  written?: unknown;
  /** The keys of `spec` that are a controller's to set. */
  managed?: string[];
  /** More fields to leave out, by their dotted path under `spec`. */
  hide?: string[];
  /** The templates to choose from, and where under `spec` the choice goes. */
  compositions?: { path: string[]; names: string[]; default?: string };
  /** Whether a resource that names no component is an entity of its own. */
  isInstance: boolean;
  annotationPrefix: string;
}
