# Lets Capstan write the status of Polyfea's resources in every namespace, for
# capstan.microfrontends.controller. It cannot change a spec.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-microfrontend-controller
rules:
  - apiGroups: [polyfea.github.io]
    resources:
      - microfrontendclasses/status
      - microfrontends/status
      - webcomponents/status
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-microfrontend-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-microfrontend-controller
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
