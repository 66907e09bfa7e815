apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: team-storefront
  description: Builds what shoppers see.
spec:
  type: team
  profile:
    displayName: Team Storefront
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: team-checkout
  description: Turns carts into paid orders.
spec:
  type: team
  profile:
    displayName: Team Checkout
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: team-discovery
  description: Helps shoppers find products.
spec:
  type: team
  profile:
    displayName: Team Discovery
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: team-fulfilment
  description: Gets orders to the door.
spec:
  type: team
  profile:
    displayName: Team Fulfilment
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: team-platform
  description: Runs the clusters and what all teams share.
spec:
  type: team
  profile:
    displayName: Team Platform
  children: []
