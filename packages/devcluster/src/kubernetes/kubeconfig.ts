import { stringify } from 'yaml';

/** The text of a kubeconfig with one context for each cluster, named like it. */
export function kubeconfigFor(
  ...clusters: { name: string; url: string; caData: string; token: string }[]
): string {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': clusters[0].name,
    clusters: clusters.map(({ name, url, caData }) => ({
      name,
      cluster: { server: url, 'certificate-authority-data': caData },
    })),
    users: clusters.map(({ name, token }) => ({ name, user: { token } })),
    contexts: clusters.map(({ name }) => ({
      name,
      context: { cluster: name, user: name },
    })),
  });
}

/** Backstage's `kubernetes` config for these clusters' `locatorEntry`s. */
export const locatorConfig = (clusters: object[]) => ({
  serviceLocatorMethod: { type: 'multiTenant' },
  clusterLocatorMethods: [{ type: 'config', clusters }],
});
