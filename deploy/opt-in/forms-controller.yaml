# Lets Capstan keep the children of directly applied resources, for
# capstan.forms.targets[].controller. Whoever can create a Deployment can run
# any pod in its namespace, so prefer forms-controller-namespaced.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-forms-controller
rules:
  # One such rule for each API group of your Katalogs.
  - apiGroups: [platform.myorg.io]
    resources: ['*']
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [services, configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-forms-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-forms-controller
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
