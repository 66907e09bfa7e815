# Reads cluster-scoped MicroFrontendClasses where Capstan otherwise has only the
# Roles of deploy/rbac-namespaced.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-microfrontend-classes
rules:
  - apiGroups: [polyfea.github.io]
    resources: [microfrontendclasses]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-microfrontend-classes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-microfrontend-classes
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
