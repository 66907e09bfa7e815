apiVersion: apps/v1
kind: Deployment
metadata:
  name: recommendations
  namespace: discovery
  labels:
    app.kubernetes.io/name: recommendations
  annotations:
    farm.io/component: recommendations
    farm.io/title: Recommendations
    farm.io/description: Suggests products from what is in the cart.
    farm.io/lifecycle: experimental
    farm.io/tags: python
    farm.io/depends-on: component:product-catalog
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: recommendations
  template:
    metadata:
      labels:
        app.kubernetes.io/name: recommendations
    spec:
      containers:
        - name: recommendations
          image: registry.example.com/shop/recommendations:0.8.2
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
  name: recommendations
  namespace: discovery
  labels:
    app.kubernetes.io/name: recommendations
  annotations:
    farm.io/component: recommendations
spec:
  selector:
    app.kubernetes.io/name: recommendations
  ports:
    - port: 80
      targetPort: 8080
