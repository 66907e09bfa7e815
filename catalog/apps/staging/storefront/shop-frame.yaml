# The page around everything, the list of products, and a library for other teams.
apiVersion: polyfea.github.io/v1alpha1
kind: MicroFrontend
metadata:
  name: shop-frame
  namespace: storefront
spec:
  frontendClass: shop
  service:
    name: storefront
  modulePath: frame.js
  cacheBustingHash: '1'
  staticPaths:
    - kind: stylesheet
      path: theme.css
      waitOnLoad: true
    - kind: link
      path: icon.svg
      attributes:
        - name: rel
          value: icon
  importMap:
    optional:
      shop-kit: kit.js
  serviceWorker:
    cacheRoutes:
      - pattern: \.css$
        strategy: stale-while-revalidate
---
apiVersion: polyfea.github.io/v1alpha1
kind: WebComponent
metadata:
  name: shop-frame
  namespace: storefront
spec:
  microFrontend:
    name: shop-frame
  element: shop-frame
  attributes:
    - name: logo
      microfrontendPath:
        path: icon.svg
  displayRules:
    - allOf:
        - context-name: shell
---
apiVersion: polyfea.github.io/v1alpha1
kind: WebComponent
metadata:
  name: shop-products
  namespace: storefront
spec:
  microFrontend:
    name: shop-frame
  element: shop-products
  displayRules:
    - allOf:
        - context-name: content
        - path: ^\./$
