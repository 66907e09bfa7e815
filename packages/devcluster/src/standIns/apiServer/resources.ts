import type { KubeObject } from '../../kubernetes/objects';

/** One kind, as discovery describes it. */
export interface Resource {
  group: string;
  versions: string[];
  kind: string;
  plural: string;
  namespaced: boolean;
  /** Whether `status` is written only through its subresource. */
  hasStatus: boolean;
}

export interface CrdSpec {
  group: string;
  scope: string;
  names: { kind: string; plural: string };
  versions: {
    name: string;
    served: boolean;
    storage: boolean;
    subresources?: { status?: object };
  }[];
}

const STATUSLESS =
  /^(ConfigMap|ControllerRevision|EndpointSlice|Event|Lease|Secret|ServiceAccount)$|Role|Webhook/;

const builtIn = (group: string, namespaced: boolean, kinds: string[]) =>
  kinds.map(kind => ({
    group,
    versions: ['v1'],
    kind,
    plural: `${kind.toLowerCase()}s`,
    namespaced,
    hasStatus: !STATUSLESS.test(kind),
  }));

export const BUILT_IN: Resource[] = [
  ...builtIn('', false, ['Namespace']),
  ...builtIn('', true, [
    'ConfigMap',
    'Event',
    'Pod',
    'Service',
    'ServiceAccount',
  ]),
  ...builtIn('apps', true, [
    'ControllerRevision',
    'DaemonSet',
    'Deployment',
    'ReplicaSet',
    'StatefulSet',
  ]),
  ...builtIn('batch', true, ['CronJob', 'Job']),
  ...builtIn('autoscaling', true, ['HorizontalPodAutoscaler']).map(it => ({
    ...it,
    versions: ['v2'],
  })),
  ...builtIn('networking.k8s.io', true, ['Ingress']).map(it => ({
    ...it,
    plural: 'ingresses',
  })),
  ...builtIn('coordination.k8s.io', true, ['Lease']),
  ...builtIn('discovery.k8s.io', true, ['EndpointSlice']),
  ...builtIn('apiextensions.k8s.io', false, ['CustomResourceDefinition']),
  ...builtIn('admissionregistration.k8s.io', false, [
    'MutatingWebhookConfiguration',
    'ValidatingWebhookConfiguration',
  ]),
  ...builtIn('rbac.authorization.k8s.io', true, ['Role', 'RoleBinding']),
  ...builtIn('rbac.authorization.k8s.io', false, [
    'ClusterRole',
    'ClusterRoleBinding',
  ]),
];

export function resourceOfCrd(crd: KubeObject): Resource {
  const { group, scope, names, versions } = crd.spec as CrdSpec;
  return {
    group,
    versions: versions.filter(it => it.served).map(it => it.name),
    kind: names.kind,
    plural: names.plural,
    namespaced: scope === 'Namespaced',
    hasStatus: versions.some(it => it.subresources?.status),
  };
}

export const groupOf = (apiVersion: string) =>
  apiVersion.includes('/') ? apiVersion.split('/')[0] : '';

/** The answer of `/apis`. */
export function groupList(resources: Resource[]) {
  const names = new Set(resources.map(it => it.group).filter(Boolean));
  const groups = [...names].map(name => {
    const versions = resources
      .filter(it => it.group === name)
      .flatMap(it => it.versions);
    return {
      name,
      versions: [...new Set(versions)].map(version => ({
        version,
        groupVersion: `${name}/${version}`,
      })),
    };
  });
  return { kind: 'APIGroupList', groups };
}

/** The answer of `/apis/GROUP/VERSION`. */
export const resourceList = (resources: Resource[]) => ({
  kind: 'APIResourceList',
  resources: resources.flatMap(({ plural, kind, namespaced, hasStatus }) =>
    [plural, ...(hasStatus ? [`${plural}/status`] : [])].map(name => ({
      name,
      kind,
      namespaced,
    })),
  ),
});
