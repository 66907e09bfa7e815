# Accepts the resources of Polyfea v0.11. Install this folder or
# ../namespaced-class, and neither where Polyfea's own CRDs are.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: microfrontendclasses.polyfea.github.io
spec:
  group: polyfea.github.io
  names:
    kind: MicroFrontendClass
    listKind: MicroFrontendClassList
    plural: microfrontendclasses
    singular: microfrontendclass
  scope: Cluster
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
        - name: Base
          type: string
          jsonPath: .spec.baseUri
        - name: Accepted
          type: integer
          jsonPath: .status.acceptedMicroFrontends
        - name: Rejected
          type: integer
          jsonPath: .status.rejectedMicroFrontends
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: One application, and the shell page into which microfrontends are loaded.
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
              required: [baseUri, title]
              properties:
                baseUri:
                  description: The path, or full URL, under which the application is served.
                  type: string
                  maxLength: 2048
                title:
                  description: The title of the page.
                  type: string
                  maxLength: 256
                cspHeader:
                  description: The Content-Security-Policy. Each {NONCE_VALUE} becomes a fresh nonce.
                  type: string
                  maxLength: 4096
                  default: default-src 'self'; font-src 'self'; script-src 'strict-dynamic' 'nonce-{NONCE_VALUE}'; worker-src 'self'; manifest-src 'self'; style-src 'self' 'unsafe-inline'; style-src-attr 'self' 'unsafe-inline'; img-src *; connect-src *;
                extraHeaders:
                  description: Added to responses.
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
                extraMetaTags:
                  description: Added to the head of the page.
                  type: array
                  maxItems: 32
                  items:
                    type: object
                    required: [name, content]
                    properties:
                      name:
                        type: string
                        maxLength: 256
                      content:
                        type: string
                        maxLength: 4096
                rolesHeader:
                  description: The request header with the user's roles, separated by commas.
                  type: string
                  maxLength: 256
                  default: x-auth-request-roles
                userHeader:
                  description: The request header with the user's id.
                  type: string
                  maxLength: 256
                  default: x-auth-request-user
                namespacePolicy:
                  description: Which namespaces may add to the application.
                  type: object
                  required: [from]
                  default:
                    from: All
                  properties:
                    from:
                      type: string
                      default: All
                      enum: [All, FromNamespaces]
                    namespaces:
                      description: For FromNamespaces. No other namespace is implied.
                      type: array
                      maxItems: 64
                      items:
                        type: string
                progressiveWebApp:
                  description: Makes the application installable, and usable offline.
                  type: object
                  required: [webAppManifest]
                  properties:
                    webAppManifest:
                      description: Served as it is written.
                      type: object
                      required: [name, start_url, display, icons]
                      properties:
                        name:
                          type: string
                          maxLength: 256
                        start_url:
                          type: string
                          maxLength: 2048
                        display:
                          type: string
                          maxLength: 64
                        display_override:
                          type: array
                          maxItems: 8
                          items:
                            type: string
                        icons:
                          type: array
                          maxItems: 48
                          items:
                            type: object
                            required: [src, sizes, type]
                            properties:
                              src:
                                type: string
                                maxLength: 2048
                              sizes:
                                type: string
                                maxLength: 256
                              type:
                                type: string
                                maxLength: 64
                              purpose:
                                type: string
                                enum: [monochrome, maskable, any]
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
                        polyfeaSWReconcileInterval:
                          description: Milliseconds between refreshes of the caching rules.
                          type: integer
                          format: int32
                          default: 1800000
                        scope:
                          description: The paths that the worker controls.
                          type: string
                          maxLength: 1024
                        noMicroFrontEndInterceptors:
                          description: Use only the class's own interceptors.
                          type: boolean
            status:
              type: object
              properties:
                phase:
                  type: string
                  enum: [Ready, Invalid]
                observedGeneration:
                  description: The status is current when this equals metadata.generation.
                  type: integer
                  format: int64
                acceptedMicroFrontends:
                  description: How many MicroFrontends the policy admits.
                  type: integer
                  format: int32
                rejectedMicroFrontends:
                  description: How many it turns away.
                  type: integer
                  format: int32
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
