apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: smoke-test-pass-rate
  namespace: storefront
spec:
  args:
    - name: image
  metrics:
    - name: smoke-test-pass-rate
      interval: 1s
      count: 10
      failureLimit: 2
      successCondition: result >= 0.98
      provider:
        web:
          url: http://storefront.storefront.svc/metrics/smoke-test-pass-rate?image={{args.image}}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: success-rate
  namespace: storefront
spec:
  args:
    - name: image
  metrics:
    - name: success-rate
      interval: 1s
      count: 10
      failureLimit: 2
      successCondition: result >= 0.98
      provider:
        web:
          url: http://storefront.storefront.svc/metrics/success-rate?image={{args.image}}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: latency-ms
  namespace: storefront
spec:
  args:
    - name: image
  metrics:
    - name: latency-ms
      interval: 1s
      count: 10
      failureLimit: 2
      successCondition: result < 500
      provider:
        web:
          url: http://storefront.storefront.svc/metrics/latency-ms?image={{args.image}}
