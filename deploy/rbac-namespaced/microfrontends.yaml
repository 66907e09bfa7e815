# Reads Polyfea's resources in one namespace, and the Services that they name.
# A Role cannot grant cluster-scoped classes: for those, also apply
# deploy/opt-in/microfrontend-classes.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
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
kind: RoleBinding
metadata:
  name: capstan-microfrontends
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-microfrontends
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
