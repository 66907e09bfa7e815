apiVersion: v1
kind: Namespace
metadata:
  name: discovery
  annotations:
    farm.io/owner: team-discovery
    farm.io/system: product-discovery
