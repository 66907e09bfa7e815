import type { FormValueSchema } from './values';

/**
 * What was entered, by field key, with `name` where the form asks for one.
 * `null` and `""` are an empty field.
 *
 * @public
 */
export type FormValues = Record<string, unknown>;

/**
 * How a submission leaves Capstan: a push, a pull request, or a server-side apply.
 *
 * @public
 */
export const FORM_DELIVERIES = [
  'push',
  'github',
  'gitlab',
  'gitea',
  'apply',
] as const;

/** @public */
export type FormDelivery = (typeof FORM_DELIVERIES)[number];

/** @public */
export function opensPullRequests(
  delivery: FormDelivery | undefined,
): delivery is 'github' | 'gitlab' | 'gitea' {
  return delivery === 'github' || delivery === 'gitlab' || delivery === 'gitea';
}

/**
 * A field as its Katalog describes it, completed from the CRD.
 *
 * @public
 */
export interface FormFieldSchema {
  label: string;
  /** An `array` or an `object` also takes text: JSON, or items split at commas or lines. */
  type:
    'string' | 'integer' | 'number' | 'boolean' | 'enum' | 'array' | 'object';
  /** Where the value goes. */
  bucket: 'fields' | 'labels' | 'annotations';
  required: boolean;
  order?: number;
  enum?: Array<string | number | boolean>;
  /** To prefill. It has the field's type, and may be `false` or `0`. */
  default?: unknown;
  /**
   * The optional object that holds it, such as `spec.backup`. Its default
   * applies only once an answer has made that object.
   */
  group?: string;
  /** Whether it names the owner, who must be in the catalog. */
  namesOwner?: boolean;
  /** Whether it names the component that the resource belongs to. */
  namesComponent?: boolean;
  /** Set for an `object` whose members each have a control. An edit merges into it. */
  schema?: FormValueSchema;
  placeholder?: string;
  hint?: string;
  /** The heading of its section. */
  category?: string;
  /** Why it is greyed out. Its value is not submitted. */
  disabled?: string;
  /** The conditions of its visibility, as written. A preview evaluates them. */
  when?: unknown[];
  or?: unknown[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
}

/**
 * Why a Katalog's present text is not in use.
 *
 * @public
 */
export interface KatalogProblem {
  /** The path or URL. */
  file: string;
  /** Such as `spec.crds.shop.serve.labels.team.order`. */
  key?: string;
  line?: number;
  message: string;
}

/**
 * Whether what forms have written still reaches a cluster.
 *
 * @public
 */
export interface DeliveryState {
  /** Why it does not. `file` is a Katalog, or a path in the form's repository. */
  stoppages: KatalogProblem[];
  /** Why there may be more. */
  unchecked: string[];
}

/**
 * In an answer, it has the delivery state of its forms.
 *
 * @public
 */
export interface KatalogStatus extends Partial<DeliveryState> {
  file: string;
  /** `stale`: its last good version is in use. `failed`: it has none. */
  state: 'live' | 'stale' | 'failed';
  /** ISO time at which the version in use was first read. */
  loadedAt?: string;
  targets: string[];
  errors: KatalogProblem[];
  warnings: KatalogProblem[];
}

/** @public */
export interface FormSummary {
  target: string;
  title: string;
  description: string;
  category?: string;
  apiVersion: string;
  kind: string;
  /** Absent if the app-config gives the target nowhere to write to. */
  delivery?: FormDelivery;
}

/**
 * The answer of `GET /v1/schema`.
 *
 * @public
 */
export interface FormListResponse {
  items: FormSummary[];
  total: number;
  katalogs: KatalogStatus[];
}

/**
 * Whether the CRD's schema completed the form. `stale` with `complete` means
 * that an earlier reading did.
 *
 * @public
 */
export interface FormCrdState {
  name: string;
  cluster?: string;
  state: 'live' | 'stale' | 'forbidden' | 'not-installed';
  complete: boolean;
  reason?: string;
}

/**
 * The answer of `GET /v1/schema?target=`.
 *
 * @public
 */
export interface FormSchemaResponse extends FormSummary {
  fields: Record<string, FormFieldSchema>;
  /** The keys of `fields`, in the order of the form. */
  order: string[];
  required: string[];
  /** Whether the caller sends `name`. If `fields` has no such key, the form adds an input. */
  asksForName: boolean;
  /** Whether the caller sends `namespace` too. */
  asksForNamespace?: boolean;
  /** What a name must be, to follow "It must be". */
  nameRule: string;
  /** Whether the caller has the permission to preview and submit. */
  canSubmit: boolean;
  /** The Katalog's own notes, if a field's condition is a template. */
  notes?: Array<{ name: string; expression: string }>;
  crd: FormCrdState;
  katalog: KatalogStatus;
}
