# The only place that describes this service. The Argo CD plugin stamps its workloads from here.
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: wishlist
  title: Wishlist
  description: Remembers the products that a customer wants to buy later.
  tags: [kotlin]
spec:
  type: service
  lifecycle: production
  owner: team-storefront
  system: web-shop
  dependsOn: [component:product-catalog]
