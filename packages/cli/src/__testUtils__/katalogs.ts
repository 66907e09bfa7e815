export const KATALOG = `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
spec:
  crds:
    shop:
      apiTypes: {group: acme.dev, version: v1, kind: Shop, plural: shops}
      serve:
        enabled: true
        namespace: '{{ .squad }}'
        fields: {image: {label: Image, order: 1}}
        labels: {squad: {label: Squad, required: true, order: 2}}
        annotations: {acme.dev/trial: {type: boolean, order: 3}}
      operatorBox:
        onReconcile:
          deployments:
            - image: '{{ .spec.image }}'
              replicas: '{{ ternary (eq (getAnnotation . "acme.dev/trial") "true") "1" "4" }}'
          services:
            - port: '{{ add .spec.port 1 }}'
              when: [{field: spec.port, gt: '0'}]
      validation:
        rules:
          - {field: spec.image, notSuffix: ':latest', action: warn, message: Pin the image}
`;

export const withRule = rule => `${KATALOG}          - ${rule}\n`;

export const shop = (
  name,
  { metadata = 'labels: {squad: retail}', spec = 'image: cart:1' } = {},
) => `apiVersion: acme.dev/v1
kind: Shop
metadata: {name: ${name}, ${metadata}}
spec: {${spec}}
`;

export const FEW_REPLICAS = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}
  validations:
    - {expression: object.spec.replicas % 10 < 3, message: Too many replicas}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few}
spec: {policyName: few, validationActions: [Deny]}
`;
