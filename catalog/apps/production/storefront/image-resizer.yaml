# No Group is named team-media, so Capstan flags the owner.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: image-resizer
  namespace: storefront
  labels:
    app.kubernetes.io/name: image-resizer
  annotations:
    farm.io/component: image-resizer
    farm.io/title: Image resizer
    farm.io/description: Scales and crops product photos on demand.
    farm.io/owner: team-media
    farm.io/tags: rust
    farm.io/subcomponent-of: storefront
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: image-resizer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: image-resizer
    spec:
      containers:
        - name: image-resizer
          image: registry.example.com/shop/image-resizer:1.4.0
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
  name: image-resizer
  namespace: storefront
  labels:
    app.kubernetes.io/name: image-resizer
  annotations:
    farm.io/component: image-resizer
spec:
  selector:
    app.kubernetes.io/name: image-resizer
  ports:
    - port: 80
      targetPort: 8080
