# It sets no replicas, since Flagger scales it. Flagger makes the Services too.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: returns
  labels:
    app: returns
spec:
  selector:
    matchLabels:
      app: returns
  template:
    metadata:
      labels:
        app: returns
    spec:
      containers:
        - name: returns
          image: '{{ .Values.image }}'
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet:
              path: /ready
              port: 8080
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
