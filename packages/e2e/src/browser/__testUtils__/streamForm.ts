/** A kind with a field for each sort of control. */
export const STREAM_CRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: streams.platform.myorg.io }
spec:
  group: platform.myorg.io
  scope: Namespaced
  names: { kind: Stream, plural: streams }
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
              required: [engine]
              properties:
                engine:
                  type: string
                  enum: [kafka, nats]
                  x-kubernetes-validations: [{ rule: self == oldSelf }]
                copies: { type: integer, default: 3, description: How many brokers hold it. }
                archive:
                  type: object
                  required: [bucket]
                  properties:
                    bucket: { type: string }
                    compressed: { type: boolean, default: true }
                labels: { type: object, additionalProperties: { type: string } }
                tuning: { x-kubernetes-preserve-unknown-fields: true }
                topics:
                  type: array
                  maxItems: 5
                  items:
                    type: object
                    required: [title]
                    x-kubernetes-validations:
                      - { rule: "self.title != 'all'", message: that title is reserved, fieldPath: .title }
                    properties:
                      title: { type: string, maxLength: 20 }
`;
