# Optional and read-only. Links components to the custom resources that they use.
# Keep the groups equal to capstan.operators.instances.groups. Capstan keeps only
# metadata and conditions, but RBAC cannot grant less than whole objects.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-operator-instances
rules:
  - apiGroups: [cert-manager.io, kafka.strimzi.io, monitoring.coreos.com]
    resources: ['*']
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-operator-instances
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-operator-instances
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
