apiVersion: apps/v1
kind: Deployment
metadata:
  name: inventory
  namespace: fulfilment
  labels:
    app.kubernetes.io/name: inventory
    cost-centre: warehouse
  annotations:
    farm.io/component: inventory
    farm.io/title: Inventory
    farm.io/description: Stock levels for each warehouse.
    farm.io/tags: kotlin
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: inventory
  template:
    metadata:
      labels:
        app.kubernetes.io/name: inventory
    spec:
      containers:
        - name: inventory
          image: registry.example.com/shop/inventory:1.7.2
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
  name: inventory
  namespace: fulfilment
  labels:
    app.kubernetes.io/name: inventory
  annotations:
    farm.io/component: inventory
spec:
  selector:
    app.kubernetes.io/name: inventory
  ports:
    - port: 80
      targetPort: 8080
