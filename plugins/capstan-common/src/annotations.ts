/**
 * The entity's placements, as a JSON array.
 *
 * @public
 */
export const ANNOTATION_PLACEMENTS = 'capstan/placements';

/**
 * The entity's environments, separated by commas.
 *
 * @public
 */
export const ANNOTATION_ENVIRONMENTS = 'capstan/environments';

/**
 * The entity's clusters, separated by commas.
 *
 * @public
 */
export const ANNOTATION_CLUSTERS = 'capstan/clusters';

/**
 * How many problems are listed in the entity's `status.items`. Absent if none.
 *
 * @public
 */
export const ANNOTATION_PROBLEMS = 'capstan/problems';

/**
 * The keys of other plugins' annotations that Capstan filled in.
 *
 * @public
 */
export const ANNOTATION_DERIVED = 'capstan/derived-annotations';

/**
 * A digest of what Capstan last wrote for the entity.
 *
 * @public
 */
export const ANNOTATION_REVISION = 'capstan/revision';

/**
 * When Capstan put the entity back after it had been deleted from the catalog, as an ISO time.
 *
 * @public
 */
export const ANNOTATION_RESTORED = 'capstan/restored-at';

/**
 * On a Kubernetes object: the admission policies that the Argo CD plugin warned
 * of, as a JSON array of `{policy, binding, message}`.
 *
 * @public
 */
export const ANNOTATION_POLICY_WARNINGS = 'capstan/policy-warnings';

/**
 * On a Component that is an operator, whoever defines it: the operator's id.
 *
 * @public
 */
export const ANNOTATION_OPERATOR = 'capstan/operator';

/**
 * On an API that stands for a CRD, whoever defines it: the CRD's name.
 *
 * @public
 */
export const ANNOTATION_CRD = 'capstan/crd';

/**
 * On the API of an XRD or a ResourceGraphDefinition: its kinds, each as
 * `Kind.group`, separated by commas.
 *
 * @public
 */
export const ANNOTATION_DEFINED_KINDS = 'capstan/defined-kinds';

/**
 * On a Component: the names of the CRDs that it has instances of, separated by commas.
 *
 * @public
 */
export const ANNOTATION_USES_CRDS = 'capstan/uses-crds';

/**
 * On a Component, its MicroFrontends and WebComponents; on a Resource, the
 * MicroFrontendClasses that it stands for. A JSON array of `{cluster,
 * namespace, kind, name}`, absent if there is none.
 *
 * @public
 */
export const ANNOTATION_MICROFRONTENDS = 'capstan/microfrontends';

/**
 * The `spec.type` of the Resource that Capstan makes for a MicroFrontendClass.
 *
 * @public
 */
export const RESOURCE_TYPE_FRONTEND_CLASS = 'microfrontend-class';

/**
 * The `type` of the `status.items` that Capstan adds to an entity.
 *
 * @public
 */
export const STATUS_TYPE_PROBLEM = 'capstan/problem';

/**
 * The claims, composites and kro instances that belong to an entity, as JSON.
 *
 * @public
 */
export const ANNOTATION_INSTANCES = 'capstan/instances';
