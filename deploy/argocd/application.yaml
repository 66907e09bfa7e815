# An example of an Application that uses the plugin.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cart-production
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://github.com/example/gitops.git
    targetRevision: main
    path: apps/cart/chart
    plugin:
      name: capstan
      parameters:
        - name: environment
          string: production
        - name: values
          array: [values-production.yaml]
        - name: set
          map:
            replicas: '3'
