# It has no readiness probe, so a policy in the plugin warns in the Policy tab.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: wishlist
spec:
  template:
    spec:
      containers:
        - name: wishlist
          image: registry.example.com/shop/wishlist
          ports:
            - containerPort: 8080
          resources:
            limits:
              memory: 256Mi
---
apiVersion: v1
kind: Service
metadata:
  name: wishlist
spec:
  ports:
    - port: 80
      targetPort: 8080
