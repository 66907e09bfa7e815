apiVersion: batch/v1
kind: CronJob
metadata:
  name: search-indexer
  namespace: discovery
  labels:
    app.kubernetes.io/name: search-indexer
  annotations:
    farm.io/component: search-indexer
    farm.io/title: Search indexer
    farm.io/description: Rebuilds the search index every five minutes.
    farm.io/type: job
    farm.io/tags: java
    farm.io/subcomponent-of: search
spec:
  schedule: '*/5 * * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app.kubernetes.io/name: search-indexer
        spec:
          restartPolicy: Never
          containers:
            - name: search-indexer
              image: registry.example.com/shop/search-indexer:2.2.5
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
                limits:
                  memory: 256Mi
