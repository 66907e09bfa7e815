apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: returns
  namespace: flux-system
spec:
  interval: 1m
  path: ./flux/apps/staging/returns
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
