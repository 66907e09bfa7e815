apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: log-agent
  namespace: platform
  labels:
    app.kubernetes.io/name: log-agent
  annotations:
    farm.io/component: log-agent
    farm.io/title: Log agent
    farm.io/description: Ships each node's logs.
    farm.io/type: agent
    farm.io/tags: logging
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: log-agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: log-agent
    spec:
      containers:
        - name: log-agent
          image: registry.example.com/platform/log-agent:3.2.0
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
