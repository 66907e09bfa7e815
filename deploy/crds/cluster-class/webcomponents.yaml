# Accepts the resources of Polyfea v0.11. Install this folder or
# ../namespaced-class, and neither where Polyfea's own CRDs are.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: webcomponents.polyfea.github.io
spec:
  group: polyfea.github.io
  names:
    kind: WebComponent
    listKind: WebComponentList
    plural: webcomponents
    singular: webcomponent
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Element
          type: string
          jsonPath: .spec.element
        - name: MicroFrontend
          type: string
          jsonPath: .status.microFrontendRef.name
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: An element, and the areas, paths and roles for which it is shown.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required: [element, displayRules]
              properties:
                element:
                  description: The tag name.
                  type: string
                  maxLength: 256
                microFrontend:
                  description: Whose module defines the element. Leave it out for a native element.
                  type: object
                  required: [name]
                  properties:
                    name:
                      type: string
                      maxLength: 253
                    namespace:
                      description: Defaults to the namespace of this resource.
                      type: string
                      maxLength: 63
                priority:
                  description: Higher comes first in an area.
                  type: integer
                  format: int32
                  default: 0
                attributes:
                  description: Set on the element.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        type: string
                        maxLength: 256
                      value:
                        description: Text, or any other JSON, which is set as JSON text.
                        x-kubernetes-preserve-unknown-fields: true
                      microfrontendPath:
                        description: Instead of value, the proxy address of a file.
                        type: object
                        required: [path]
                        properties:
                          path:
                            type: string
                            maxLength: 2048
                          microfrontend:
                            description: Whose file it is. Defaults to the owner's MicroFrontend.
                            type: object
                            required: [name]
                            properties:
                              name:
                                type: string
                                maxLength: 253
                              namespace:
                                description: Defaults to the namespace of this resource.
                                type: string
                                maxLength: 63
                style:
                  description: Inline CSS.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required: [name, value]
                    properties:
                      name:
                        type: string
                        maxLength: 256
                      value:
                        type: string
                        maxLength: 4096
                displayRules:
                  description: The element is shown if any rule matches.
                  type: array
                  maxItems: 32
                  items:
                    type: object
                    properties:
                      allOf:
                        description: Each must hold.
                        type: array
                        maxItems: 16
                        items:
                          type: object
                          properties:
                            context-name:
                              description: Equals the name of the area.
                              type: string
                              maxLength: 256
                            path:
                              description: An RE2 pattern, searched for in the path. Paths start with ./
                              type: string
                              maxLength: 2048
                            role:
                              description: Is among the user's roles.
                              type: string
                              maxLength: 256
                            allOf:
                              x-kubernetes-preserve-unknown-fields: true
                            anyOf:
                              x-kubernetes-preserve-unknown-fields: true
                            noneOf:
                              x-kubernetes-preserve-unknown-fields: true
                      anyOf:
                        description: One must hold, if there are any.
                        type: array
                        maxItems: 16
                        items:
                          type: object
                          properties:
                            context-name:
                              description: Equals the name of the area.
                              type: string
                              maxLength: 256
                            path:
                              description: An RE2 pattern, searched for in the path. Paths start with ./
                              type: string
                              maxLength: 2048
                            role:
                              description: Is among the user's roles.
                              type: string
                              maxLength: 256
                            allOf:
                              x-kubernetes-preserve-unknown-fields: true
                            anyOf:
                              x-kubernetes-preserve-unknown-fields: true
                            noneOf:
                              x-kubernetes-preserve-unknown-fields: true
                      noneOf:
                        description: None may hold.
                        type: array
                        maxItems: 16
                        items:
                          type: object
                          properties:
                            context-name:
                              description: Equals the name of the area.
                              type: string
                              maxLength: 256
                            path:
                              description: An RE2 pattern, searched for in the path. Paths start with ./
                              type: string
                              maxLength: 2048
                            role:
                              description: Is among the user's roles.
                              type: string
                              maxLength: 256
                            allOf:
                              x-kubernetes-preserve-unknown-fields: true
                            anyOf:
                              x-kubernetes-preserve-unknown-fields: true
                            noneOf:
                              x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                phase:
                  type: string
                  enum: [Pending, Ready, Failed, MicroFrontendNotFound]
                observedGeneration:
                  description: The status is current when this equals metadata.generation.
                  type: integer
                  format: int64
                microFrontendRef:
                  type: object
                  required: [name, namespace, found]
                  properties:
                    name:
                      type: string
                      maxLength: 253
                    namespace:
                      type: string
                      maxLength: 63
                    found:
                      type: boolean
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required:
                      [type, status, reason, message, lastTransitionTime]
                    properties:
                      type:
                        type: string
                        maxLength: 316
                      status:
                        type: string
                        enum: ['True', 'False', Unknown]
                      reason:
                        type: string
                        minLength: 1
                        maxLength: 1024
                      message:
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                        format: int64
                        minimum: 0
