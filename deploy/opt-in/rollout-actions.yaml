# Lets Capstan act on Rollouts in every namespace, for capstan.rollouts.actions.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-rollout-actions
rules:
  # Each action is decided from a fresh read.
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [get]
  # Promote, promote fully, abort and retry.
  - apiGroups: [argoproj.io]
    resources: [rollouts/status]
    verbs: [patch]
  # Pause, resume and restart. This right also covers a Rollout's images. To do
  # without it, remove the rule and narrow capstan.rollouts.actions.allow.
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-rollout-actions
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-rollout-actions
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
