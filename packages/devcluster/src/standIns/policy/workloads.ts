export interface Container {
  name: string;
  image: string;
  resources?: { limits?: { memory?: string } };
}

interface Spec {
  containers?: Container[];
  template?: { spec?: Spec };
  jobTemplate?: { spec?: Spec };
}

/** The collections of Pods and of what makes them. */
export const WORKLOAD_PATHS = [
  '/api/v1/pods',
  '/apis/apps/v1/daemonsets',
  '/apis/apps/v1/deployments',
  '/apis/apps/v1/replicasets',
  '/apis/apps/v1/statefulsets',
  '/apis/batch/v1/cronjobs',
  '/apis/batch/v1/jobs',
];

export function containersOf(spec: unknown): Container[] {
  const { containers, template, jobTemplate } = (spec ?? {}) as Spec;
  const inner = (jobTemplate ?? template)?.spec;
  return containers ?? (inner ? containersOf(inner) : []);
}
