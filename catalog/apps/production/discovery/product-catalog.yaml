apiVersion: apps/v1
kind: Deployment
metadata:
  name: product-catalog
  namespace: discovery
  labels:
    app.kubernetes.io/name: product-catalog
  annotations:
    farm.io/component: product-catalog
    farm.io/title: Product catalog
    farm.io/description: Products, prices and categories.
    farm.io/tags: go
    farm.io/depends-on: component:inventory
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: product-catalog
  template:
    metadata:
      labels:
        app.kubernetes.io/name: product-catalog
    spec:
      containers:
        - name: product-catalog
          image: registry.example.com/shop/product-catalog:4.1.0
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
  name: product-catalog
  namespace: discovery
  labels:
    app.kubernetes.io/name: product-catalog
  annotations:
    farm.io/component: product-catalog
spec:
  selector:
    app.kubernetes.io/name: product-catalog
  ports:
    - port: 80
      targetPort: 8080
