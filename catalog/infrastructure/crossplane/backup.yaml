# A part of each Database, which nobody orders alone.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: backups.platform.shop.example.com
  annotations:
    farm.io/owner: team-platform
spec:
  group: platform.shop.example.com
  scope: Namespaced
  names:
    kind: Backup
    plural: backups
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          description: A bucket, and a plan that fills it every night.
          properties:
            spec:
              type: object
              required: [region, keepDays]
              properties:
                region:
                  type: string
                keepDays:
                  type: integer
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: backup-nightly
spec:
  compositeTypeRef:
    apiVersion: platform.shop.example.com/v1
    kind: Backup
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: bucket
            base:
              apiVersion: cloud.m.example.com/v1
              kind: Bucket
              spec:
                # The bucket outlives its database.
                managementPolicies: [Create, Observe, Update]
            patches:
              - fromFieldPath: spec.region
                toFieldPath: spec.forProvider.region
          - name: plan
            base:
              apiVersion: cloud.m.example.com/v1
              kind: BackupPlan
              spec:
                forProvider:
                  schedule: 0 2 * * *
            patches:
              - fromFieldPath: spec.keepDays
                toFieldPath: spec.forProvider.keepDays
