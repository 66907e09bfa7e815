# Reads kro's instances in one namespace, and the usual parts of any instance.
# Definitions have no namespace, so they need
# deploy/opt-in/infrastructure-definitions-namespaced.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capstan-infrastructure
rules:
  - apiGroups: [kro.run]
    resources: ['*']
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [get, list, watch]
  # Usual parts. The other files cover workloads, Pods, Jobs, Ingresses and autoscalers.
  - apiGroups: ['']
    resources:
      - limitranges
      - persistentvolumeclaims
      - resourcequotas
      - serviceaccounts
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capstan-infrastructure
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-infrastructure
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
