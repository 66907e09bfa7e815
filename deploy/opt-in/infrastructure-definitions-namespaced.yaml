# Lets a Capstan that is limited to namespaces read the definitions of Crossplane
# and kro. Without them it knows no instance. Apply it once, and then grant
# Crossplane's kinds in each namespace:
#   kubectl create rolebinding capstan-composed --namespace NAME \
#     --clusterrole capstan-composed --serviceaccount backstage:capstan
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-infrastructure-definitions
rules:
  - apiGroups: [apiextensions.crossplane.io]
    resources: [compositeresourcedefinitions, compositions]
    verbs: [get, list, watch]
  - apiGroups: [kro.run]
    resources: [resourcegraphdefinitions]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-infrastructure-definitions
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capstan-infrastructure-definitions
subjects:
  - kind: ServiceAccount
    name: capstan
    namespace: backstage
---
# Kubernetes fills this role. Crossplane labels a role for each XRD and provider.
# For other kinds, label a ClusterRole of your own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-composed
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        rbac.crossplane.io/aggregate-to-view: 'true'
    - matchLabels:
        capstan/aggregate-to-composed: 'true'
