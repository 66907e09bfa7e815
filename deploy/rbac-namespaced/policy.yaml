# Reads the policy reports of one namespace. A Role cannot grant cluster reports
# or Gatekeeper's constraints.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capstan-policy
rules:
  - apiGroups: [wgpolicyk8s.io]
    resources: [policyreports]
    verbs: [list, watch]
  - apiGroups: [openreports.io]
    resources: [reports]
    verbs: [list, watch]
  # Trivy Operator's. Capstan drops the matched text of an exposed secret.
  - apiGroups: [aquasecurity.github.io]
    resources:
      - vulnerabilityreports
      - exposedsecretreports
      - configauditreports
      - rbacassessmentreports
      - infraassessmentreports
    verbs: [list, watch]
  # These lead from a result to its workload. Of Pods and Jobs, Capstan asks
  # for the metadata alone, though the right covers all of them.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capstan-policy
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capstan-policy
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
