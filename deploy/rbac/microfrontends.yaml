# Reads Polyfea's resources in every namespace, and the Services that they name.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-microfrontends
rules:
  - apiGroups: [polyfea.github.io]
    resources: [microfrontendclasses, microfrontends, webcomponents]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [services]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-microfrontends
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-microfrontends
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
