# Optional and read-only. For a cluster that is limited to namespaces, with
# capstan.operators.namespaceLimitedClusters: true. Apply it in each of them.
# CRDs belong to the whole cluster, so they need the ClusterRole.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-operator-crds
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  - apiGroups: [olm.operatorframework.io]
    resources: [clusterextensions]
    verbs: [list, watch]
  - apiGroups: [pkg.crossplane.io]
    resources:
      - providers
      - providerrevisions
      - functions
      - functionrevisions
      - configurations
      - configurationrevisions
    verbs: [list, watch]
  - apiGroups: [apiextensions.crossplane.io]
    resources: [compositions]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-operator-crds
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-operator-crds
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capstan-operators
rules:
  - apiGroups: [operators.coreos.com]
    resources: [clusterserviceversions, subscriptions]
    verbs: [list, watch]
  # The rest may be left out. Keep these groups equal to capstan.operators.instances.groups.
  - apiGroups: [cert-manager.io, kafka.strimzi.io, monitoring.coreos.com]
    resources: ['*']
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
  - apiGroups: ['']
    resources: [events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capstan-operators
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-operators
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
