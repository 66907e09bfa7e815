# Lets forms check a resource and its children by a server-side dry run.
# Kubernetes has no right to a dry run alone: these are rights to write. To limit
# them, bind the role with RoleBindings in the namespaces that forms deploy to.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-forms-dry-run
rules:
  # Replace the group with that of your targets.
  - apiGroups: [platform.myorg.io]
    resources: ['*']
    verbs: [get, create, patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [create, patch]
  - apiGroups: ['']
    resources: [services, configmaps]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-forms-dry-run
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-forms-dry-run
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
