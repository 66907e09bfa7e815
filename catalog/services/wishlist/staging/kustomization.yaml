resources: [../base]
images:
  - name: registry.example.com/shop/wishlist
    newTag: 1.3.0
replicas:
  - name: wishlist
    count: 1
