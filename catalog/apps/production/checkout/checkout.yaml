# A canary behind a traffic router. It waits for a person at 20% and at 50%.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: checkout
  namespace: checkout
  labels:
    app.kubernetes.io/name: checkout
  annotations:
    farm.io/component: checkout
    farm.io/catalog-url: https://git.example.com/shop/raw/main/components/checkout/catalog-info.yaml
    stand-in/earlier-tags: 2.7.2, 2.7.3
spec:
  replicas: 5
  strategy:
    canary:
      stableService: checkout
      canaryService: checkout-canary
      trafficRouting:
        nginx:
          stableIngress: checkout
      steps:
        - setWeight: 20
        - analysis:
            templates:
              - templateName: success-rate
              - templateName: latency-ms
            args:
              - name: image
                valueFrom:
                  fieldRef:
                    fieldPath: spec.template.spec.containers[0].image
        - pause: {}
        - setWeight: 50
        - pause: {}
        - setWeight: 80
        - pause: { duration: 30s }
  selector:
    matchLabels:
      app.kubernetes.io/name: checkout
  template:
    metadata:
      labels:
        app.kubernetes.io/name: checkout
    spec:
      containers:
        - name: checkout
          image: registry.example.com/shop/checkout:2.8.0
          ports:
            - containerPort: 8080
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
        - name: proxy
          image: registry.example.com/platform/proxy:1.31.2
          resources:
            requests:
              cpu: 20m
              memory: 32Mi
            limits:
              memory: 64Mi
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
  namespace: checkout
  labels:
    app.kubernetes.io/name: checkout
  annotations:
    farm.io/component: checkout
spec:
  selector:
    app.kubernetes.io/name: checkout
  ports:
    - port: 80
      targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: checkout-canary
  namespace: checkout
  labels:
    app.kubernetes.io/name: checkout
spec:
  selector:
    app.kubernetes.io/name: checkout
  ports:
    - port: 80
      targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: checkout
  namespace: checkout
spec:
  ingressClassName: nginx
  rules:
    - host: checkout.shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: checkout
                port:
                  number: 80
