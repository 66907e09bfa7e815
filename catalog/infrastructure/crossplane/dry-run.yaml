# deploy/opt-in/forms-dry-run.yaml, for the group of these definitions.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-shop-dry-run
rules:
  - apiGroups: [platform.shop.example.com]
    resources: [databases, staticsites]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-shop-dry-run
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-shop-dry-run
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
