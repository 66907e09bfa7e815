apiVersion: v1
kind: Namespace
metadata:
  name: platform
  annotations:
    farm.io/owner: team-platform
    farm.io/system: observability
    farm.io/environment: production
