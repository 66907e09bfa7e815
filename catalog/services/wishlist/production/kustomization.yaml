resources: [../base]
images:
  - name: registry.example.com/shop/wishlist
    newTag: 1.2.4
replicas:
  - name: wishlist
    count: 2
