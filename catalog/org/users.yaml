apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: storefront-developer
spec:
  profile:
    displayName: Storefront developer
  memberOf:
    - team-storefront
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: checkout-developer
spec:
  profile:
    displayName: Checkout developer
  memberOf:
    - team-checkout
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: discovery-developer
spec:
  profile:
    displayName: Discovery developer
  memberOf:
    - team-discovery
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: fulfilment-developer
spec:
  profile:
    displayName: Fulfilment developer
  memberOf:
    - team-fulfilment
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: platform-engineer
spec:
  profile:
    displayName: Platform engineer
  memberOf:
    - team-platform
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: visitor
  description: Belongs to no team, and so owns nothing.
spec:
  profile:
    displayName: Visitor
  memberOf: []
