# Registered with the catalog in the usual way. These fields stay as they are,
# and Capstan adds where the component runs.
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: payments
  title: Payments
  description: Authorises, captures and refunds card payments.
  tags:
    - java
    - pci
    - tier-1
  links:
    - url: https://runbooks.example.com/payments
      title: Runbook
spec:
  type: service
  lifecycle: production
  owner: team-checkout
  system: ordering
  providesApis:
    - payments-api
  dependsOn:
    - component:orders-db
---
apiVersion: backstage.io/v1alpha1
kind: API
metadata:
  name: payments-api
  title: Payments API
  description: Charges and refunds.
spec:
  type: openapi
  lifecycle: production
  owner: team-checkout
  system: ordering
  definition: |
    openapi: 3.0.3
    info:
      title: Payments API
      version: 1.0.0
    paths:
      /charges:
        post:
          summary: Charge a card
          responses:
            "201":
              description: The card was charged
