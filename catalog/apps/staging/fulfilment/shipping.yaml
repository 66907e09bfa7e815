apiVersion: apps/v1
kind: Deployment
metadata:
  name: shipping
  namespace: fulfilment
  labels:
    app.kubernetes.io/name: shipping
  annotations:
    farm.io/component: shipping
    farm.io/title: Shipping
    farm.io/description: Quotes delivery and books carriers.
    farm.io/tags: kotlin
    farm.io/links: https://runbooks.example.com/shipping
    farm.io/depends-on: component:inventory
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: shipping
  template:
    metadata:
      labels:
        app.kubernetes.io/name: shipping
    spec:
      containers:
        - name: shipping
          image: registry.example.com/shop/shipping:3.0.0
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
  name: shipping
  namespace: fulfilment
  labels:
    app.kubernetes.io/name: shipping
  annotations:
    farm.io/component: shipping
spec:
  selector:
    app.kubernetes.io/name: shipping
  ports:
    - port: 80
      targetPort: 8080
