export const DATABASE_CRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: databases.test.example.com }
spec:
  group: test.example.com
  scope: Namespaced
  names: { kind: Database, plural: databases }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: { type: string, enum: [small, large], default: small }
                backup: { type: boolean, default: true }
                replicas: { type: integer, default: 2, minimum: 0, maximum: 5 }
                archive:
                  type: object
                  required: [bucket]
                  properties:
                    bucket: { type: string }
                    keepDays: { type: integer, default: 7 }
                tls:
                  type: object
                  properties:
                    enabled: { type: boolean }
`;

export const DATABASE_KATALOG = `
apiVersion: orkestra.orkspace.io/v1
kind: Katalog
spec:
  crds:
    database:
      apiTypes: { group: test.example.com, version: v1, kind: Database, plural: databases }
      serve:
        enabled: true
        namespace: default
        fields:
          size: { label: Size, order: 1 }
          backup: { label: Backup, order: 2 }
          replicas: { label: Replicas, order: 3 }
          bucket: { label: Bucket, path: archive.bucket }
          keepDays: { label: Days, path: archive.keepDays }
          tls: { label: TLS, path: tls.enabled }
        annotations:
          example.com/audited: { label: Audited, type: boolean, order: 4 }
      validation:
        rules:
          - field: '{{ and (eq .spec.size "large") (not .spec.backup) }}'
            equals: 'false'
            message: A large database needs a backup
`;
