/** A Deployment in the default namespace that claims the component of its name. */
export function deployment(name: string, annotations = {}, image = 'app:1.0') {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name,
      namespace: 'default',
      annotations: { 'farm.io/component': name, ...annotations },
    },
    spec: {
      replicas: 2,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: 'app', image }] },
      },
    },
  };
}
