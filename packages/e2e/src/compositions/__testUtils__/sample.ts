import { type KubeObject, namespaceNamed } from '@capstan-gitops/devcluster';

export const GROUP = 'lab.example.com';
export const API = `${GROUP}/v1`;

/** It is in a Secret and in `forProvider`, and must be in no answer. */
export const PASSWORD = 'correct-horse-battery';

export const owned = (name: string, owner: string): KubeObject => ({
  ...namespaceNamed(name),
  metadata: { name, annotations: { 'farm.io/owner': owner } },
});

/** An object of one of the sample's kinds, named `NAMESPACE/NAME` or `NAME`, as is its component. */
export function instance(
  kind: string,
  path: string,
  spec: object = {},
): KubeObject {
  const [name, namespace] = path.split('/').reverse();
  const annotations = {
    'farm.io/component': name,
    ...(!namespace && { 'farm.io/owner': 'platform' }),
  };
  const metadata = { name, namespace, annotations };
  return { apiVersion: API, kind, metadata, spec };
}

export const deploymentSpec = (app: string, image: string, port: unknown) => ({
  replicas: 1,
  selector: { matchLabels: { app } },
  template: {
    metadata: { labels: { app } },
    spec: {
      containers: [{ name: 'main', image, ports: [{ containerPort: port }] }],
    },
  },
});

export const image = (tag: string) => `registry.example.com/web:${tag}`;
