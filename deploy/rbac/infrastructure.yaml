# Reads the definitions and instances of Crossplane and kro, and what they have made.
# It grants nothing on Secrets or ConfigMaps.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-infrastructure
rules:
  - apiGroups: [apiextensions.crossplane.io]
    resources: [compositeresourcedefinitions, compositions]
    verbs: [get, list, watch]
  - apiGroups: [pkg.crossplane.io]
    resources:
      - providers
      - providerrevisions
      - functions
      - functionrevisions
      - configurations
      - configurationrevisions
    verbs: [get, list, watch]
  # ResourceGraphDefinitions, and the instances of those that name no group.
  - apiGroups: [kro.run]
    resources: ['*']
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [get, list, watch]
  # Usual parts. The other files cover workloads, Pods, Jobs, Ingresses and autoscalers.
  - apiGroups: ['']
    resources:
      - limitranges
      - persistentvolumeclaims
      - resourcequotas
      - serviceaccounts
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-infrastructure
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-infrastructure
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
---
# Kubernetes fills this role. Crossplane labels a role for each XRD and provider.
# For other kinds, label a ClusterRole of your own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-composed
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        rbac.crossplane.io/aggregate-to-view: 'true'
    - matchLabels:
        capstan/aggregate-to-composed: 'true'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-composed
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-composed
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
