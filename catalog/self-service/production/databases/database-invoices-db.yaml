apiVersion: platform.shop.example.com/v1
kind: Database
metadata:
  name: invoices-db
  namespace: databases
  annotations:
    farm.io/title: Invoices database
    farm.io/description: Every invoice, for ten years.
    farm.io/owner: team-checkout
    farm.io/system: ordering
spec:
  size: large
  storageGb: 500
  backup:
    region: us-east
