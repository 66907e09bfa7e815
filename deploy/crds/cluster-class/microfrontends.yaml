# Accepts the resources of Polyfea v0.11. Install this folder or
# ../namespaced-class, and neither where Polyfea's own CRDs are.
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
                      maxLength: 253
                    namespace:
                      description: Defaults to the namespace of this resource.
                      type: string
                      maxLength: 63
                    port:
                      type: integer
                      format: int32
                      default: 80
                    scheme:
                      type: string
                      maxLength: 5
                      default: http
                      enum: [http, https]
                    domain:
                      description: What follows the namespace in the host name.
                      type: string
                      maxLength: 253
                      default: svc.cluster.local
                    uri:
                      description: An http or https URL, instead of a Service.
                      type: string
                      maxLength: 2048
                modulePath:
                  description: The module, relative to the service.
                  type: string
                  maxLength: 2048
                frontendClass:
                  description: The name of a MicroFrontendClass.
                  type: string
                  maxLength: 253
                  default: polyfea-controller-default
                proxy:
                  description: Whether browsers load the module through the shell server.
                  type: boolean
                  default: true
                dependsOn:
                  description: The MicroFrontends to load first.
                  type: array
                  maxItems: 64
                  items:
                    type: string
                staticPaths:
                  description: Assets to load with the module.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required: [kind, path]
                    properties:
                      kind:
                        description: One of script, stylesheet and link.
                        type: string
                        maxLength: 64
                      path:
                        description: Relative to the service.
                        type: string
                        maxLength: 2048
                      attributes:
                        description: Set on the asset's tag.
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
                      waitOnLoad:
                        description: Hold the elements back until it has loaded.
                        type: boolean
                      proxy:
                        description: As spec.proxy, which it does not inherit.
                        type: boolean
                        default: true
                cacheBustingHash:
                  description: Part of each proxy URL. Change it to have files fetched again.
                  type: string
                  maxLength: 64
                  default: nohash
                  pattern: ^[a-zA-Z0-9_.-]+$
                importMap:
                  description: Paths by module specifier.
                  type: object
                  properties:
                    optional:
                      description: For the whole page, unless an older MicroFrontend has the specifier.
                      type: object
                      maxProperties: 256
                      additionalProperties:
                        type: string
                    scoped:
                      description: For this MicroFrontend's modules alone.
                      type: object
                      maxProperties: 256
                      additionalProperties:
                        type: string
                serviceWorker:
                  description: What the service worker stores.
                  type: object
                  properties:
                    preCache:
                      description: Files to store when the worker is installed.
                      type: array
                      maxItems: 1024
                      items:
                        type: object
                        required: [url]
                        properties:
                          url:
                            type: string
                            maxLength: 2048
                          revision:
                            description: Change it to have the file fetched again.
                            type: string
                            maxLength: 256
                    cacheRoutes:
                      description: How other requests are cached.
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        properties:
                          pattern:
                            description: A regular expression for the URL.
                            type: string
                            maxLength: 2048
                          absolutePattern:
                            description: Do not confine the pattern to the MicroFrontend's own files.
                            type: boolean
                          cacheName:
                            type: string
                          destination:
                            description: A request destination, such as image.
                            type: string
                            maxLength: 256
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
                            maxItems: 20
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
                    precacheFromJson:
                      description: The address of a JSON array of further files to store.
                      type: string
                      maxLength: 2048
                    interceptors:
                      description: Modules that the worker asks first, highest priority first.
                      type: array
                      maxItems: 16
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 256
                          moduleUrl:
                            type: string
                            maxLength: 2048
                          priority:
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
                  maxLength: 2048
                frontendClassRef:
                  type: object
                  required: [name, accepted]
                  properties:
                    name:
                      type: string
                      maxLength: 253
                    accepted:
                      type: boolean
                rejectionReason:
                  type: string
                  maxLength: 1024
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
