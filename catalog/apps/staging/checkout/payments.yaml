# Defined in components/payments/catalog-info.yaml, so the name is all it needs.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: payments
  namespace: checkout
  labels:
    app.kubernetes.io/name: payments
  annotations:
    farm.io/component: payments
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: payments
  template:
    metadata:
      labels:
        app.kubernetes.io/name: payments
    spec:
      containers:
        - name: payments
          image: registry.example.com/shop/payments:3.2.1
          ports:
            - containerPort: 8080
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
---
apiVersion: v1
kind: Service
metadata:
  name: payments
  namespace: checkout
  labels:
    app.kubernetes.io/name: payments
  annotations:
    farm.io/component: payments
spec:
  selector:
    app.kubernetes.io/name: payments
  ports:
    - port: 80
      targetPort: 8080
