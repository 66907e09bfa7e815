# Accepts the resources of Polyfea v0.4. Install this folder or
# ../cluster-class, and neither where Polyfea's own CRDs are.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: microfrontends.polyfea.github.io
spec:
  group: polyfea.github.io
  names:
    kind: MicroFrontend
    listKind: MicroFrontendList
    plural: microfrontends
    singular: microfrontend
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
        - name: Class
          type: string
          jsonPath: .spec.frontendClass
        - name: URL
          type: string
          jsonPath: .status.resolvedServiceURL
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A JavaScript module and its assets, offered to one class.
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
              required: [service, modulePath, frontendClass]
              properties:
                service:
                  description: 'Where the files are: a Service, or an external URL.'
                  type: object
                  x-kubernetes-validations:
                    - rule: (has(self.name) && self.name != '') != (has(self.uri) && self.uri != '')
                      message: Either 'name' or 'uri' must be specified, but not both
                  properties:
                    name:
                      description: The name of a Service.
                      type: string
                    namespace:
                      description: Defaults to the namespace of this resource.
                      type: string
                    port:
                      type: integer
                      format: int32
                      default: 80
                    scheme:
                      type: string
                      default: http
                      enum: [http, https]
                    domain:
                      description: What follows the namespace in the host name.
                      type: string
                      default: svc.cluster.local
                    uri:
                      description: An http or https URL, instead of a Service.
                      type: string
                modulePath:
                  description: The module, relative to the service.
                  type: string
                frontendClass:
                  description: The name of a MicroFrontendClass.
                  type: string
                  default: polyfea-controller-default
                proxy:
                  description: Whether browsers load the module through the shell server.
                  type: boolean
                  default: true
                dependsOn:
                  description: The MicroFrontends to load first.
                  type: array
                  items:
                    type: string
                staticPaths:
                  description: Assets to load with the module.
                  type: array
                  items:
                    type: object
                    required: [kind, path]
                    properties:
                      kind:
                        description: One of script, stylesheet and link.
                        type: string
                      path:
                        description: Relative to the service.
                        type: string
                      attributes:
                        description: Set on the asset's tag.
                        type: array
                        items:
                          type: object
                          required: [name, value]
                          properties:
                            name:
                              type: string
                            value:
                              description: Text, or any other JSON, which is set as JSON text.
                              x-kubernetes-preserve-unknown-fields: true
                      waitOnLoad:
                        description: Hold the elements back until it has loaded.
                        type: boolean
                      proxy:
                        description: As spec.proxy, which it does not inherit.
                        type: boolean
                        default: true
                cacheStrategy:
                  description: Whether browsers may cache proxied files.
                  type: string
                  default: none
                  enum: [none, cache]
                cacheControl:
                  description: The Cache-Control header under the strategy cache.
                  type: string
                cacheOptions:
                  description: What the service worker stores.
                  type: object
                  properties:
                    preCache:
                      description: Files to store when the worker is installed.
                      type: array
                      items:
                        type: object
                        required: [url]
                        properties:
                          url:
                            type: string
                          revision:
                            description: Change it to have the file fetched again.
                            type: string
                    cacheRoutes:
                      description: How other requests are cached.
                      type: array
                      items:
                        type: object
                        required: [pattern]
                        properties:
                          pattern:
                            description: A regular expression for the URL.
                            type: string
                          destination:
                            description: A request destination, such as image.
                            type: string
                          strategy:
                            type: string
                            default: cache-first
                            enum:
                              [
                                cache-first,
                                network-first,
                                cache-only,
                                network-only,
                                stale-while-revalidate,
                              ]
                          method:
                            type: string
                            default: GET
                            enum: [DELETE, GET, HEAD, PATCH, POST, PUT]
                          statuses:
                            description: The HTTP statuses that may be stored.
                            type: array
                            default: [0, 200, 201, 202, 204]
                            items:
                              type: integer
                              format: int32
                          maxAgeSeconds:
                            type: integer
                            format: int32
                          syncRetentionMinutes:
                            description: How long a failed request is kept for another try.
                            type: integer
                            format: int32
            status:
              type: object
              properties:
                phase:
                  type: string
                  enum: [Pending, Ready, Failed, Rejected]
                observedGeneration:
                  description: The status is current when this equals metadata.generation.
                  type: integer
                  format: int64
                resolvedServiceURL:
                  type: string
                frontendClassRef:
                  type: object
                  required: [name, accepted]
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                    accepted:
                      type: boolean
                rejectionReason:
                  type: string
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
