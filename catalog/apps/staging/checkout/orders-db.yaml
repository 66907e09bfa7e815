apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orders-db
  namespace: checkout
  labels:
    app.kubernetes.io/name: orders-db
  annotations:
    farm.io/component: orders-db
    farm.io/title: Orders database
    farm.io/description: Orders and their payments.
    farm.io/type: database
    farm.io/tags: postgresql
spec:
  serviceName: orders-db
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: orders-db
  template:
    metadata:
      labels:
        app.kubernetes.io/name: orders-db
    spec:
      containers:
        - name: orders-db
          image: registry.example.com/mirror/postgres:17.4
          ports:
            - containerPort: 5432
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
  name: orders-db
  namespace: checkout
  labels:
    app.kubernetes.io/name: orders-db
  annotations:
    farm.io/component: orders-db
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: orders-db
  ports:
    - port: 5432
