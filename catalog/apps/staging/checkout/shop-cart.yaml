apiVersion: polyfea.github.io/v1alpha1
kind: MicroFrontend
metadata:
  name: shop-cart
  namespace: checkout
spec:
  frontendClass: shop
  service:
    name: cart
  modulePath: cart.js
  cacheBustingHash: '1'
  dependsOn: [shop-frame]
---
apiVersion: polyfea.github.io/v1alpha1
kind: WebComponent
metadata:
  name: cart-badge
  namespace: checkout
spec:
  microFrontend:
    name: shop-cart
  element: cart-badge
  displayRules:
    - allOf:
        - context-name: header
---
apiVersion: polyfea.github.io/v1alpha1
kind: WebComponent
metadata:
  name: cart-summary
  namespace: checkout
spec:
  microFrontend:
    name: shop-cart
  element: cart-summary
  priority: -10
  attributes:
    - name: free-delivery-from
      value: 50
  displayRules:
    - allOf:
        - context-name: content
      anyOf:
        - path: ^\./$
        - path: ^\./cart$
