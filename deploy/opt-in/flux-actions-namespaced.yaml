# Lets Capstan reconcile, suspend and resume the Flux Kustomizations and
# HelmReleases of one namespace, for capstan.rollouts.actions.allowDelivery:
#
#   kubectl apply --namespace NAME -f deploy/opt-in/flux-actions-namespaced.yaml
#
# To reconcile, it needs the last rule in their sources' namespaces too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capstan-flux-actions
rules:
  # These rights also cover what an object applies, from where and as which
  # account. In Flux's own namespace that is usually cluster-admin.
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get, patch]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get, patch]
  # Only for flux/reconcile, which has the source fetched first.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources:
      [gitrepositories, ocirepositories, buckets, helmrepositories, helmcharts]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capstan-flux-actions
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-flux-actions
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
