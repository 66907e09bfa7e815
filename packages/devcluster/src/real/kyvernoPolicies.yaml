# The sample shop's policies. `platform` is left out, so that the demo has a
# component that is not evaluated.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: disallow-latest-tag
  annotations:
    policies.kyverno.io/category: Best Practices
    policies.kyverno.io/severity: medium
spec:
  background: true
  rules:
    - name: pinned-image-tag
      match:
        any:
          - resources:
              kinds: [Pod]
              namespaces: [checkout, discovery, fulfilment, returns, storefront]
      validate:
        failureAction: Audit
        message: Name an image tag other than latest.
        pattern:
          spec:
            containers:
              - image: '*:* & !*:latest'
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-memory-limit
  annotations:
    policies.kyverno.io/category: Best Practices
    policies.kyverno.io/severity: medium
spec:
  background: true
  rules:
    - name: memory-limit
      match:
        any:
          - resources:
              kinds: [Pod]
              namespaces: [checkout, discovery, fulfilment, returns, storefront]
      validate:
        failureAction: Audit
        message: Give each container a memory limit.
        pattern:
          spec:
            containers:
              - resources:
                  limits:
                    memory: '?*'
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: disallow-withdrawn-images
  annotations:
    policies.kyverno.io/category: Supply Chain
    policies.kyverno.io/severity: high
spec:
  background: true
  rules:
    - name: supported-release
      match:
        any:
          - resources:
              kinds: [Pod]
              namespaces: [checkout, discovery, fulfilment, returns, storefront]
      validate:
        failureAction: Audit
        message: This release runs as root, and has been withdrawn.
        pattern:
          spec:
            containers:
              - image: '!*/cart:1.18.* & !*/image-resizer:1.4.* & !*/search:2.2.* & !*/search:2.3.*'
