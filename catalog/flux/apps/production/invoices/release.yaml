apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: invoices
  namespace: invoices
  annotations:
    farm.io/component: invoices
    farm.io/title: Invoices
    farm.io/description: Writes and sends an invoice for each order.
    farm.io/depends-on: resource:invoices-db
spec:
  interval: 1m
  chart:
    spec:
      chart: ./flux/charts/invoices
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
  values:
    image:
      tag: 2.0.3 # A promotion changes this value, and nothing else.
