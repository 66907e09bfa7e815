# Lets Capstan keep the children of directly applied resources in one namespace,
# for capstan.forms.targets[].controller in a cluster that is limited to namespaces.
#
#   kubectl apply --namespace NAME -f deploy/opt-in/forms-controller-namespaced.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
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
kind: RoleBinding
metadata:
  name: capstan-forms-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-forms-controller
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
