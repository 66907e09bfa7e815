# Lets forms write to the cluster, for capstan.forms.targets[].directApply.
# Replace the group, and narrow the resources, to those of your targets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-forms-apply
rules:
  - apiGroups: [platform.myorg.io]
    resources: ['*']
    # An apply that makes an object needs both create and patch.
    verbs: [get, list, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-forms-apply
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-forms-apply
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
