# Reads CRDs, and the packages of OLM and Crossplane that say whose they are.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-operators
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  - apiGroups: [operators.coreos.com]
    resources: [clusterserviceversions, subscriptions]
    verbs: [list, watch]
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
  name: capstan-operators
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-operators
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
