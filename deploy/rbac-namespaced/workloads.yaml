# Reads the workloads of one namespace, for teams without a ClusterRole.
# Apply it to each namespace that is listed in capstan.namespaces:
#
#   kubectl apply --namespace NAME -f deploy/rbac-namespaced/
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capstan-workloads
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [services]
    verbs: [list, watch]
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [list, watch]
  # In a Role, this covers only the Namespace that the Role is in.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capstan-workloads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-workloads
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
