# Not registered with the catalog: the workload points here with farm.io/catalog-url.
# The API comes along with the component.
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: checkout
  title: Checkout
  description: Takes a cart through address, delivery and payment to a placed order.
  tags:
    - go
    - tier-1
  links:
    - url: https://runbooks.example.com/checkout
      title: Runbook
spec:
  type: service
  lifecycle: production
  owner: team-checkout
  system: ordering
  providesApis:
    - checkout-api
  consumesApis:
    - payments-api
  dependsOn:
    - component:cart
    - component:payments
    - component:orders-db
    - component:shipping
---
apiVersion: backstage.io/v1alpha1
kind: API
metadata:
  name: checkout-api
  title: Checkout API
  description: Places orders.
spec:
  type: openapi
  lifecycle: production
  owner: team-checkout
  system: ordering
  definition: |
    openapi: 3.0.3
    info:
      title: Checkout API
      version: 2.0.0
    paths:
      /orders:
        post:
          summary: Place an order for a cart
          responses:
            "201":
              description: The order was placed
            "402":
              description: The payment was declined
