apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: success-rate
  namespace: checkout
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
          url: http://checkout.checkout.svc/metrics/success-rate?image={{args.image}}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: latency-ms
  namespace: checkout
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
          url: http://checkout.checkout.svc/metrics/latency-ms?image={{args.image}}
