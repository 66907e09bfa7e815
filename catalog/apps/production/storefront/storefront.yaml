# The tag Vue.js is not valid in Backstage. Capstan corrects it, and says so on the Clusters page.
# A blue-green whose preview waits for a person.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: storefront
  namespace: storefront
  labels:
    app.kubernetes.io/name: storefront
  annotations:
    farm.io/component: storefront
    farm.io/title: Storefront
    farm.io/description: The shop's website.
    farm.io/type: website
    farm.io/tags: Vue.js, typescript, tier-1
    farm.io/links: '[{"url": "https://shop.example.com", "title": "Live site"}]'
    farm.io/depends-on: component:product-catalog, component:search, component:cart, component:checkout
    farm.io/consumes-apis: checkout-api
    stand-in/earlier-tags: 5.12.1
spec:
  replicas: 3
  strategy:
    blueGreen:
      activeService: storefront
      previewService: storefront-preview
      autoPromotionEnabled: false
      prePromotionAnalysis:
        templates:
          - templateName: smoke-test-pass-rate
        args:
          - name: image
            valueFrom:
              fieldRef:
                fieldPath: spec.template.spec.containers[0].image
      postPromotionAnalysis:
        templates:
          - templateName: success-rate
          - templateName: latency-ms
        args:
          - name: image
            valueFrom:
              fieldRef:
                fieldPath: spec.template.spec.containers[0].image
  selector:
    matchLabels:
      app.kubernetes.io/name: storefront
  template:
    metadata:
      labels:
        app.kubernetes.io/name: storefront
    spec:
      containers:
        - name: storefront
          image: registry.example.com/shop/storefront:5.13.0
          ports:
            - containerPort: 8080
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
---
apiVersion: v1
kind: Service
metadata:
  name: storefront
  namespace: storefront
  labels:
    app.kubernetes.io/name: storefront
  annotations:
    farm.io/component: storefront
spec:
  selector:
    app.kubernetes.io/name: storefront
  ports:
    - port: 80
      targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: storefront-preview
  namespace: storefront
  labels:
    app.kubernetes.io/name: storefront
spec:
  selector:
    app.kubernetes.io/name: storefront
  ports:
    - port: 80
      targetPort: 8080
