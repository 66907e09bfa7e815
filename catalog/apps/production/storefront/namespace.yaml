apiVersion: v1
kind: Namespace
metadata:
  name: storefront
  annotations:
    farm.io/owner: team-storefront
    farm.io/system: web-shop
