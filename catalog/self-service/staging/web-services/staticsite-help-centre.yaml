apiVersion: platform.shop.example.com/v1
kind: StaticSite
metadata:
  name: help-centre
  namespace: web-services
  annotations:
    farm.io/component: help-centre
    farm.io/title: Help centre
    farm.io/description: Answers to shoppers' questions.
    farm.io/owner: team-storefront
    farm.io/system: web-shop
spec:
  image: registry.example.com/shop/help-centre:1.2.0
