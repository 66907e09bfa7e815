import type { FormDelivery, FormValues, KatalogProblem } from './schema';
import type { FormValuePath } from './values';

/** @public */
export interface FormViolation {
  /** The rule's `link`, or else its `field` as written. */
  field: string;
  message: string;
  severity: 'error' | 'warning';
  /** The input to mark: a field's key or `name`. Absent if it concerns no single one. */
  key?: string;
  /** The value to mark within that input, if it has a `schema`. */
  path?: FormValuePath;
}

/**
 * The body of `POST /v1/apply` and `POST /v1/preview`. Both take `?version=`
 * for an edit, or `?update=true` to change whatever version exists. A key
 * that an edit leaves out keeps its value. Apply also takes `?dryRun=true`.
 *
 * @public
 */
export type FormRequest = FormValues & { target: string; name?: string };

/**
 * The 200 answer of `POST /v1/apply`.
 *
 * @public
 */
export interface ApplyAccepted {
  accepted: true;
  name: string;
  namespace: string;
  kind: string;
  apiVersion: string;
  /** Answers a {@link FormResourceStatus}. */
  pollUrl: string;
  dryRun?: true;
  warnings?: string[];
  delivery?: FormDelivery;
  /** The component that the resource belongs to, once it runs. */
  entityRef?: string;
  /** The owner, in place of `entityRef`, if only what the resource makes will tell its entity. */
  ownerRef?: string;
  /** False if the resource was like this already. */
  changed?: boolean;
  /** The edit had been saved or proposed before, as when its answer was lost. */
  repeated?: true;
  /** What may keep it from reaching the cluster. */
  stoppages?: KatalogProblem[];
  /** What the next edit starts from. */
  version?: string;
  /** The file in the repository. */
  path?: string;
  commit?: string;
  pullRequestUrl?: string;
}

/**
 * The 422 answer of `POST /v1/apply`. Its 400, 403, 409, 413, 429 and 503
 * have no violations, and also Backstage's usual `error`.
 *
 * @public
 */
export interface ApplyRefused {
  accepted: false;
  message: string;
  violations?: FormViolation[];
}

/**
 * The API server's verdict on one object. Only `passed` and `rejected` are
 * verdicts; otherwise `message` says why there is none.
 *
 * @public
 */
export interface DryRunResult {
  state: 'passed' | 'rejected' | 'not-permitted' | 'unavailable' | 'skipped';
  message?: string;
}

/** @public */
export interface PreviewedObject {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
  object: Record<string, unknown>;
  yaml: string;
  dryRun: DryRunResult;
}

/**
 * The answer of `POST /v1/preview`, which is 200 whatever was entered. With
 * `?dryRun=true` it asks the API server too; otherwise all are `skipped`.
 *
 * @public
 */
export interface FormPreviewResponse {
  /** Whether no violation is an error. */
  valid: boolean;
  violations: FormViolation[];
  /** The keys of the fields to show, in order. */
  visible: string[];
  /** The fields' groups that the resource has. */
  groups: string[];
  /** Absent until it has a name and a namespace. */
  resource?: PreviewedObject;
  children: PreviewedObject[];
  /** The cluster of the dry runs. */
  cluster?: string;
}

/** @public */
export interface EditableResource {
  target: string;
  title: string;
  kind: string;
  name: string;
  namespace?: string;
  delivery: FormDelivery;
  /** The file in the repository. */
  path?: string;
  /** The present values, with `name`. */
  values: FormValues;
  /** To send as `?version=`. */
  version: string;
  canEdit: boolean;
  /** Why the caller cannot. */
  reason?: string;
  canRetire: boolean;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/forms`.
 *
 * @public
 */
export interface EntityFormsResponse {
  resources: EditableResource[];
  /** The targets whose resources could not be read, so that some may be missing. */
  problems: Array<{ target: string; message: string }>;
  /** Its resources that no Katalog matches any more. */
  stoppages?: KatalogProblem[];
}

/**
 * The answer of `GET /v1/resources/:target/:name?namespace=`.
 *
 * @public
 */
export interface FormResourceStatus {
  target: string;
  name: string;
  namespace: string;
  /**
   * `absent`: not written, as while a pull request is open. `written`: in Git,
   * or applied. `deployed`: a workload of its component runs in its namespace,
   * or for a form that is made from a schema, a cluster has the resource.
   */
  phase: 'absent' | 'written' | 'deployed';
  entityRef?: string;
  version?: string;
  path?: string;
  values?: FormValues;
  /** What may keep its present version from reaching the cluster. */
  stoppages?: KatalogProblem[];
}

/**
 * The answer of `POST /v1/proposals`, which takes what `POST /v1/apply` takes:
 * the inputs of the stock action that opens a pull request.
 *
 * @public
 */
export interface FormProposal extends ApplyAccepted {
  path: string;
  content: string;
  /** In the scaffolder's notation, `host?owner=…&repo=…`. */
  repoUrl: string;
  branchName: string;
  targetBranchName: string;
  title: string;
  description: string;
}
