resources: [wishlist.yaml]
labels:
  - pairs: { app.kubernetes.io/name: wishlist }
    includeSelectors: true
