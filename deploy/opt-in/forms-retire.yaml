# Lets owners retire what a form applied directly, for capstan.forms.targets[].directApply.
# Deleting a claim or an instance deletes what it has made, cloud resources included.
# Replace the group, and narrow the resources, to those of your targets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-forms-retire
rules:
  - apiGroups: [platform.myorg.io]
    resources: ['*']
    verbs: [get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-forms-retire
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-forms-retire
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
