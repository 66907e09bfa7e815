# Reads Flagger's Canaries in one namespace. Only their Events say why a
# release failed; without that rule, everything else is still shown.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capstan-flagger
rules:
  - apiGroups: [flagger.app]
    resources: [canaries]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capstan-flagger
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-flagger
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
