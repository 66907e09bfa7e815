# The identity with which Backstage reads a cluster. The files in rbac/ and
# rbac-namespaced/ bind their roles to it. If Backstage already has a
# ServiceAccount, skip this file and put that account in their `subjects`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capstan
  namespace: backstage
