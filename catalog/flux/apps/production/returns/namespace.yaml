apiVersion: v1
kind: Namespace
metadata:
  name: returns
  annotations:
    farm.io/owner: team-checkout
    farm.io/system: ordering
