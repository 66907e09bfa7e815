import { stringify } from 'yaml';
import type { Fields } from '../../kubernetes';
import {
  describeKatalogProblem,
  parseKatalog,
  reviewInput,
  type Target,
} from '..';

export const FILE = 'shop.yaml';
export const NOW = new Date('2026-03-04T10:30:00Z');

/** A Katalog with one served CRD. `entry.serve` adds to what a form needs. */
export function katalog(entry: Fields, top: Fields = {}): string {
  return stringify({
    apiVersion: 'orkestra.orkspace.io/v1',
    kind: 'Katalog',
    ...top,
    spec: {
      crds: {
        shop: {
          apiTypes: {
            group: 'acme.dev',
            version: 'v1',
            kind: 'Shop',
            plural: 'shops',
          },
          ...entry,
          serve: { enabled: true, namespace: 'retail', ...Object(entry.serve) },
        },
      },
    },
  });
}

export function load(text: string): Target {
  const { targets, errors } = parseKatalog(FILE, text);
  if (errors.length > 0)
    throw new Error(errors.map(describeKatalogProblem).join('\n'));
  return targets[0];
}

export const target = (entry: Fields, top?: Fields) =>
  load(katalog(entry, top));

export const submit = (serve: Fields, input: Fields, current?: Fields) =>
  reviewInput(
    target({ serve }),
    { name: 'cart', ...input },
    { now: NOW, current },
  );

export const shop = (spec: Fields = {}, metadata: Fields = {}): Fields => ({
  apiVersion: 'acme.dev/v1',
  kind: 'Shop',
  metadata: { name: 'cart', namespace: 'retail', ...metadata },
  spec,
});

export const crdSchema = (properties: Fields, required: string[] = []) => ({
  type: 'object',
  properties: { spec: { type: 'object', properties, required } },
});

export const WEB_SHOP = `# The form of the retail teams.
apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata: {name: shops, version: 1.0, description: Web shops, author: Zoë}
spec:
  crds:
    shop:
      apiTypes: {group: acme.dev, version: v1, kind: Shop, plural: shops}
      serve:
        enabled: true
        namespace: '{{ .team }}'
        fields: {image: {label: Image, order: 1}}
        labels: {team: {label: Team, required: true, order: 2}}
        annotations: {canary.myorg.io: {type: boolean, order: 3}}
      validation:
        rules:
          - field: '{{ isDNS1123Subdomain (getLabel . "team") }}'
            equals: "true"
            link: team
            message: Team must be a DNS name
      operatorBox:
        onReconcile:
          deployments:
            - image: '{{ .spec.image }}'
              replicas: '{{ ternary (eq (getAnnotation . "canary.myorg.io") "true") "1" "3" }}'
`;
