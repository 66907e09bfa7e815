# Lets trees show one namespace's composed ConfigMaps. The right covers the content of all in it:
#
#   kubectl apply --namespace NAME -f deploy/opt-in/infrastructure-configmaps-namespaced.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capstan-infrastructure-configmaps
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capstan-infrastructure-configmaps
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-infrastructure-configmaps
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
