# What a developer orders. The demo's Database form is made from this schema.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: databases.platform.shop.example.com
  annotations:
    farm.io/owner: team-platform
spec:
  group: platform.shop.example.com
  scope: Namespaced
  names:
    kind: Database
    plural: databases
  defaultCompositionRef:
    name: database-with-backups
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          description: A PostgreSQL database in the shop's cloud, with nightly backups.
          properties:
            spec:
              type: object
              required: [size]
              x-kubernetes-validations:
                - rule: self.size != 'small' || self.storageGb <= 100
                  message: A small database holds at most 100 GB.
              properties:
                size:
                  type: string
                  description: Small has 2 CPUs, medium 8 and large 32.
                  enum: [small, medium, large]
                  x-ui-order: 1
                storageGb:
                  type: integer
                  title: Storage (GB)
                  minimum: 10
                  maximum: 4000
                  default: 20
                  x-ui-order: 2
                backup:
                  type: object
                  default: {}
                  x-ui-order: 3
                  properties:
                    region:
                      type: string
                      description: Where the backups are kept.
                      enum: [eu-west, eu-north, us-east]
                      default: eu-west
                    keepDays:
                      type: integer
                      minimum: 1
                      maximum: 365
                      default: 14
                extensions:
                  type: array
                  description: PostgreSQL extensions, such as pg_trgm.
                  items:
                    type: string
                  x-ui-advanced: true
                parameters:
                  type: object
                  description: PostgreSQL settings, such as work_mem.
                  additionalProperties:
                    type: string
                  x-ui-advanced: true
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database-with-backups
spec:
  compositeTypeRef:
    apiVersion: platform.shop.example.com/v1
    kind: Database
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: server
            base:
              apiVersion: cloud.m.example.com/v1
              kind: DatabaseServer
              spec:
                forProvider:
                  engine: postgresql-17
            patches:
              - fromFieldPath: spec.size
                toFieldPath: spec.forProvider.size
              - fromFieldPath: spec.storageGb
                toFieldPath: spec.forProvider.storageGb
              - fromFieldPath: spec.extensions
                toFieldPath: spec.forProvider.extensions
              - fromFieldPath: spec.parameters
                toFieldPath: spec.forProvider.parameters
          - name: credentials
            base:
              apiVersion: v1
              kind: Secret
              data:
                username: YXBw
            readinessChecks:
              - type: None
          - name: backup
            base:
              apiVersion: platform.shop.example.com/v1
              kind: Backup
            patches:
              - fromFieldPath: spec.backup.region
                toFieldPath: spec.region
              - fromFieldPath: spec.backup.keepDays
                toFieldPath: spec.keepDays
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database-without-backups
spec:
  compositeTypeRef:
    apiVersion: platform.shop.example.com/v1
    kind: Database
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: server
            base:
              apiVersion: cloud.m.example.com/v1
              kind: DatabaseServer
              spec:
                forProvider:
                  engine: postgresql-17
            patches:
              - fromFieldPath: spec.size
                toFieldPath: spec.forProvider.size
              - fromFieldPath: spec.storageGb
                toFieldPath: spec.forProvider.storageGb
              - fromFieldPath: spec.extensions
                toFieldPath: spec.forProvider.extensions
              - fromFieldPath: spec.parameters
                toFieldPath: spec.forProvider.parameters
