apiVersion: v1
kind: Namespace
metadata:
  name: fulfilment
  annotations:
    farm.io/owner: team-fulfilment
    farm.io/system: logistics
