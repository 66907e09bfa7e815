# Reads policy results in every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-policy
rules:
  - apiGroups: [wgpolicyk8s.io]
    resources: [policyreports, clusterpolicyreports]
    verbs: [list, watch]
  - apiGroups: [openreports.io]
    resources: [reports, clusterreports]
    verbs: [list, watch]
  # Trivy Operator's. Capstan drops the matched text of an exposed secret.
  - apiGroups: [aquasecurity.github.io]
    resources:
      - vulnerabilityreports
      - exposedsecretreports
      - configauditreports
      - rbacassessmentreports
      - infraassessmentreports
      - clustervulnerabilityreports
      - clusterconfigauditreports
      - clusterrbacassessmentreports
      - clusterinfraassessmentreports
    verbs: [list, watch]
  # These say what Gatekeeper's audit leaves out.
  - apiGroups: [templates.gatekeeper.sh]
    resources: [constrainttemplates]
    verbs: [list, watch]
  - apiGroups: [config.gatekeeper.sh]
    resources: [configs]
    verbs: [list, watch]
  # Each ConstraintTemplate adds a resource to this group.
  - apiGroups: [constraints.gatekeeper.sh]
    resources: ['*']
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
kind: ClusterRoleBinding
metadata:
  name: capstan-policy
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-policy
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
