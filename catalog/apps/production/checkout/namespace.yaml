apiVersion: v1
kind: Namespace
metadata:
  name: checkout
  annotations:
    farm.io/owner: team-checkout
    farm.io/system: ordering
