apiVersion: polyfea.github.io/v1alpha1
kind: MicroFrontendClass
metadata:
  name: shop
  annotations:
    farm.io/owner: team-storefront
spec:
  baseUri: /
  title: Example Shop
  namespacePolicy:
    from: FromNamespaces
    namespaces: [storefront, checkout]
  extraMetaTags:
    - name: description
      content: Coffee & the things to make it with
  progressiveWebApp:
    webAppManifest:
      name: Example Shop
      start_url: /
      display: standalone
      icons:
        - src: /polyfea/proxy/storefront/shop-frame/1/icon.svg
          sizes: any
          type: image/svg+xml
    serviceWorker:
      preCache:
        - url: polyfea/proxy/storefront/shop-frame/1/icon.svg
