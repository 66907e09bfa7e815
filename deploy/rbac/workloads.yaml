# Reads workloads in every namespace, for the catalog and the Deployments tab.
# Add a rule for each kind in capstan.workloads.extraKinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-workloads
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list, watch]
  # Workloads inherit owner, system and environment from their Namespace.
  - apiGroups: ['']
    resources: [services, namespaces]
    verbs: [list, watch]
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [list, watch]
  # Shows when a kind such as Rollout is installed or removed.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-workloads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-workloads
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
