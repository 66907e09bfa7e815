apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: discovery
  labels:
    app.kubernetes.io/name: search
  annotations:
    farm.io/component: search
    farm.io/title: Search
    farm.io/description: Full-text search with filters and suggestions.
    farm.io/tags: java
    farm.io/depends-on: component:product-catalog
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: search
  template:
    metadata:
      labels:
        app.kubernetes.io/name: search
    spec:
      containers:
        - name: search
          image: registry.example.com/shop/search:2.3.0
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
  name: search
  namespace: discovery
  labels:
    app.kubernetes.io/name: search
  annotations:
    farm.io/component: search
spec:
  selector:
    app.kubernetes.io/name: search
  ports:
    - port: 80
      targetPort: 8080
