apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: webservices.platform.myorg.io
spec:
  group: platform.myorg.io
  scope: Namespaced
  names:
    kind: WebService
    plural: webservices
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: A container that answers HTTP inside the cluster.
          type: object
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image:
                  description: The container image, with its tag.
                  type: string
                port:
                  description: The port that the container listens on.
                  type: integer
                  default: 8080
                  minimum: 1
                  maximum: 65535
                size:
                  description: How much CPU and memory each replica gets.
                  type: string
                  enum: [small, medium, large]
                  default: small
                region:
                  type: string
