apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: returns
  namespace: returns
  # The chart's workloads inherit these.
  annotations:
    farm.io/component: returns
    farm.io/title: Returns
    farm.io/description: Takes goods back and refunds them.
spec:
  interval: 1m
  chart:
    spec:
      chart: ./flux/charts/returns
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
  values:
    image: registry.example.com/shop/returns:1.0.0
    host: returns.staging.shop.example.com
