apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata:
  name: shop-platform
spec:
  crds:
    webservice:
      apiTypes:
        group: platform.myorg.io
        version: v1
        kind: WebService
        plural: webservices
      serve:
        enabled: true
        category: Services
        description: Runs a container image in staging, behind a Service.
        namespace: web-services
        # Types, defaults and limits come from the CRD.
        fields:
          image:
            label: Image
            placeholder: registry.example.com/shop/reviews:1.0.0
            required: true
            order: 2
          port: { label: Port, category: Runtime, order: 3 }
          size: { label: Size, category: Runtime, order: 4 }
          region:
            label: Region
            category: Release
            disabled: Staging has only one region.
            order: 7
        labels:
          team:
            label: Team
            hint: The team that owns the service, and may change it later.
            placeholder: team-checkout
            required: true
            order: 1
        annotations:
          canary.myorg.io:
            label: Canary
            type: boolean
            hint: Runs one replica instead of three.
            category: Release
            order: 5
          myorg.io/canary-ticket:
            label: Ticket
            hint: Where the trial is tracked.
            placeholder: SHOP-1234
            category: Release
            order: 6
            when:
              - { field: canary.myorg.io, equals: 'true' }
      validation:
        rules:
          - field: '{{ isDNS1123Subdomain (getLabel . "team") }}'
            equals: 'true'
            link: team
            message: Team must be a DNS name, such as team-checkout
          - field: spec.image
            notSuffix: ':latest'
            action: warn
            message: With the tag latest, nobody can tell which version runs
      operatorBox:
        onReconcile:
          deployments:
            - name: '{{ .metadata.name }}'
              image: '{{ .spec.image }}'
              port: '{{ get . "spec" "port" | default 8080 }}'
              replicas: '{{ ternary (eq (getAnnotation . "canary.myorg.io") "true") "1" "3" }}'
              resources:
                profile: '{{ get . "spec" "size" | default "small" }}'
          services:
            - name: '{{ .metadata.name }}'
              port: '80'
              targetPort: '{{ get . "spec" "port" | default 8080 }}'
