apiVersion: backstage.io/v1alpha1
kind: System
metadata:
  name: web-shop
  title: Web shop
  description: The site and its content.
spec:
  owner: team-storefront
---
apiVersion: backstage.io/v1alpha1
kind: System
metadata:
  name: ordering
  title: Ordering
  description: Carts, checkout and payment.
spec:
  owner: team-checkout
---
apiVersion: backstage.io/v1alpha1
kind: System
metadata:
  name: product-discovery
  title: Product discovery
  description: The product range, search and recommendations.
spec:
  owner: team-discovery
---
apiVersion: backstage.io/v1alpha1
kind: System
metadata:
  name: logistics
  title: Logistics
  description: Stock and shipping.
spec:
  owner: team-fulfilment
---
apiVersion: backstage.io/v1alpha1
kind: System
metadata:
  name: observability
  title: Observability
  description: Logs from every service.
spec:
  owner: team-platform
