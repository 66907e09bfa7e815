apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: static-site
  annotations:
    farm.io/owner: team-platform
spec:
  schema:
    apiVersion: v1
    group: platform.shop.example.com
    kind: StaticSite
    spec:
      image: string | required=true description="An image that serves the site on port 8080."
      replicas: integer | default=2 minimum=1 maximum=5
  resources:
    - id: server
      template:
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: ${schema.metadata.name}
        spec:
          replicas: ${schema.spec.replicas}
          selector:
            matchLabels:
              app.kubernetes.io/name: ${schema.metadata.name}
          template:
            metadata:
              labels:
                app.kubernetes.io/name: ${schema.metadata.name}
            spec:
              containers:
                - name: site
                  image: ${schema.spec.image}
                  ports:
                    - containerPort: 8080
                  resources:
                    limits:
                      memory: 64Mi
    - id: service
      template:
        apiVersion: v1
        kind: Service
        metadata:
          name: ${schema.metadata.name}
        spec:
          selector:
            app.kubernetes.io/name: ${schema.metadata.name}
          ports:
            - port: 80
              targetPort: 8080
---
# Crossplane makes such a role for each of its kinds. kro does not.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: static-site-viewer
  labels:
    capstan/aggregate-to-composed: 'true'
rules:
  - apiGroups: [platform.shop.example.com]
    resources: [staticsites]
    verbs: [get, list, watch]
