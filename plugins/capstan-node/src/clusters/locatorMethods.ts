import type { Config } from '@backstage/config';
import { InputError } from '@backstage/errors';
import type { ClusterDetails } from '@backstage/plugin-kubernetes-node';
import { stringMapAt } from '@capstan-gitops/core';
import { AUTH_PROVIDER_KEY } from './stockAuth';

export const LOCATOR_METHODS = 'kubernetes.clusterLocatorMethods';

/** The name of the supplier for the locator methods that only the stock plugin can run. */
export const STOCK_LOCATORS = 'The Kubernetes plugin';

const METADATA_KEYS = {
  authProvider: AUTH_PROVIDER_KEY,
  serviceAccountToken: 'serviceAccountToken',
  assumeRole: 'kubernetes.io/aws-assume-role',
  externalId: 'kubernetes.io/aws-external-id',
};

const KUBECTL_PROXY: ClusterDetails = {
  name: 'local',
  url: 'http://127.0.0.1:8001',
  authMetadata: { [AUTH_PROVIDER_KEY]: 'localKubectlProxy' },
};

function invalid(place: string, fault: string): InputError {
  return new InputError(`Invalid configuration. ${place}: ${fault}`);
}

function readCluster(cluster: Config, place: string): ClusterDetails {
  const text = (key: string) => cluster.getOptionalString(key)?.trim();
  const authMetadata: Record<string, string> = {};
  for (const [key, metadataKey] of Object.entries(METADATA_KEYS)) {
    const value = text(key);
    if (value) authMetadata[metadataKey] = value;
  }
  Object.assign(authMetadata, stringMapAt(cluster.getOptional('authMetadata')));
  if (!authMetadata[AUTH_PROVIDER_KEY]) {
    throw invalid(`${place}.authProvider`, 'a value is required');
  }
  const url = cluster.getString('url').trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw invalid(`${place}.url`, 'expected an http or https URL');
  }
  return {
    name: cluster.getString('name').trim(),
    url,
    authMetadata,
    caData: text('caData'),
    caFile: text('caFile'),
    skipTLSVerify: cluster.getOptionalBoolean('skipTLSVerify') ?? false,
  };
}

/** The clusters that the config spells out, and the types of its other methods. */
export function readLocatorMethods(config: Config) {
  const clusters: ClusterDetails[] = [];
  const otherTypes = new Set<string>();
  const add = (cluster: ClusterDetails, place: string) => {
    if (clusters.some(({ name }) => name === cluster.name)) {
      throw invalid(place, `two clusters are named "${cluster.name}"`);
    }
    clusters.push(cluster);
  };

  config.getOptionalConfigArray(LOCATOR_METHODS)?.forEach((method, index) => {
    const place = `${LOCATOR_METHODS}[${index}]`;
    const type = method.getString('type').trim();
    if (type === 'config') {
      method.getConfigArray('clusters').forEach((cluster, position) => {
        const clusterPlace = `${place}.clusters[${position}]`;
        add(readCluster(cluster, clusterPlace), clusterPlace);
      });
    } else if (type === 'localKubectlProxy') {
      add(KUBECTL_PROXY, place);
    } else if (type === 'gke' || type === 'catalog') {
      otherTypes.add(type);
    } else {
      throw invalid(
        `${place}.type`,
        `expected config, localKubectlProxy, gke or catalog, not "${type}"`,
      );
    }
  });
  return { clusters, otherTypes: [...otherTypes] };
}
