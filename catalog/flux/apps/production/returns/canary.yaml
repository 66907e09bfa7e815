apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: returns
  namespace: returns
spec:
  provider: nginx
  targetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: returns
  ingressRef:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    name: returns
  service:
    port: 80
    targetPort: 8080
  analysis:
    interval: 10s
    threshold: 3
    stepWeights: [10, 25, 50]
    metrics:
      - name: request-success-rate
        interval: 1m
        thresholdRange:
          min: 99
    webhooks:
      - name: load-test
        url: http://flagger-loadtester.flagger/
      - name: release-manager
        type: confirm-promotion
        url: http://flagger-loadtester.flagger/gate/check
