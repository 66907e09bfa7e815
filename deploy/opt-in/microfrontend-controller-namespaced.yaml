# Lets Capstan write the status of Polyfea's resources in one namespace, for
# capstan.microfrontends.controller. A Role cannot grant cluster-scoped classes.
#
#   kubectl apply --namespace NAME -f deploy/opt-in/microfrontend-controller-namespaced.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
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
kind: RoleBinding
metadata:
  name: capstan-microfrontend-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-microfrontend-controller
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
