/**
 * One source of a delivery, at the revision that was deployed.
 *
 * @public
 */
export interface DeployedSource {
  /** `dry` is the commit that a hydrator rendered, `hydrated` its output. */
  type: 'git' | 'chart' | 'oci' | 'bucket' | 'artifact' | 'dry' | 'hydrated';
  /** Text to show, without credentials: `github.com/shop/gitops`. */
  repository: string;
  /** The path in the repository, or the chart's name. */
  path?: string;
  /** The branch or tag that the revision came from, if the provider says. */
  ref?: string;
  /** A commit, chart version or digest. Absent before the first sync. */
  revision?: string;
  /** The revision as it is shown: seven characters of a commit, or a whole version. */
  shortRevision?: string;
  /** An http or https link to the commit, where one can be made. */
  url?: string;
}

/**
 * One pod template that a workload has had.
 *
 * @public
 */
export interface TemplateVersion {
  images: string[];
  /** ISO time at which the workload got it. Absent if that is not known. */
  at?: string;
  /** The revisions at which it was delivered. Absent if they are not known. */
  sources?: DeployedSource[];
  /**
   * The revisions of the sync before, which did not have it yet. One sync can bring
   * several commits, and the change is in one of those between these and `sources`.
   */
  after?: DeployedSource[];
  /** The field manager, such as `kubectl-set`, if it was written by hand or by another tool. */
  editedBy?: string;
  /** Why `sources` is absent, ready to show. */
  unknown?: string;
}

/** @public */
export interface TemplateDifference {
  /** `other` stands for any other part of the template. */
  type: 'image' | 'resources' | 'env' | 'container' | 'other';
  container?: string;
  /** The variable, the resource such as `limits.memory`, or the part such as `volumes`. */
  name?: string;
  change: 'added' | 'removed' | 'changed';
  /** Only for images and resources. A variable's value is never given. */
  before?: string;
  after?: string;
}

/**
 * The last change of a placement's pod template.
 *
 * @public
 */
export interface TemplateChange {
  current: TemplateVersion;
  previous?: TemplateVersion;
  /** The latest earlier version that was healthy, and what differs from it. */
  lastGood?: TemplateVersion & { differences: TemplateDifference[] };
}
