# Lets trees show the ConfigMaps that instances have made, which are otherwise unread.
# Trees need only their metadata, but RBAC cannot grant less than the content of all.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-infrastructure-configmaps
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-infrastructure-configmaps
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-infrastructure-configmaps
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
