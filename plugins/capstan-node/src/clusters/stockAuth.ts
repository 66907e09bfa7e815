import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Config } from '@backstage/config';
import type {
  AuthenticationStrategy,
  ClusterDetails,
} from '@backstage/plugin-kubernetes-node';
import { stringAt } from '@capstan-gitops/core';
import { cachedCredential, type CredentialSource } from './cachedCredential';
import { readPem } from './files';
import type { PodConnector } from './pod';
import type { SuppliedCluster } from './types';

export const AUTH_PROVIDER_KEY = 'kubernetes.io/auth-provider';

const CLOUD_PROVIDERS = ['aws', 'azure', 'googleServiceAccount'];
const USER_PROVIDERS = ['google', 'aks', 'oidc'];
// Every cloud's tokens stay valid for some minutes longer than this.
const CLOUD_TOKEN_MS = 60_000;

export interface StockAuthOptions {
  config: Config;
  logger: LoggerService;
  pod?: PodConnector;
}

async function loadStrategy(
  provider: string,
  { config, logger }: StockAuthOptions,
): Promise<AuthenticationStrategy> {
  // This loads three clouds' SDKs, so only clusters that need one pay for it.
  const stock = await import('@backstage/plugin-kubernetes-backend');
  if (provider === 'aws') return new stock.AwsIamStrategy({ config });
  if (provider === 'azure') return new stock.AzureIdentityStrategy(logger);
  return new stock.GoogleServiceAccountStrategy({ config });
}

function cloudCredential(
  provider: string,
  details: ClusterDetails,
  options: StockAuthOptions,
): CredentialSource {
  let working: AuthenticationStrategy | undefined;
  return cachedCredential(async () => {
    const strategy = working ?? (await loadStrategy(provider, options));
    // The Azure strategy repeats its first failure for ever, so a strategy
    // that fails is not used again.
    working = undefined;
    const issued = await strategy.getCredential(details, {}).catch(error => {
      // Parser errors quote the key file that they choke on.
      const message = stringAt(error, 'message')?.replace(
        /(JSON|token) ['"].*/s,
        '$1',
      );
      throw new Error(`The auth provider "${provider}" failed: ${message}`);
    });
    working = strategy;
    return {
      credential: { token: stringAt(issued, 'token') },
      expiresAt: Date.now() + CLOUD_TOKEN_MS,
    };
  });
}

function whyUnusable(provider: string): string {
  if (provider === 'serviceAccount') {
    return 'The cluster has no serviceAccountToken, and Backstage is not running in a pod';
  }
  const fault = USER_PROVIDERS.includes(provider)
    ? "needs a signed-in user's token, so it cannot watch in the background"
    : 'is not one that Capstan knows';
  return `The auth provider "${provider}" ${fault}. Use serviceAccount, ${CLOUD_PROVIDERS.join(', ')}, or a cluster supplier`;
}

/** Signs in to a cluster the way the stock Kubernetes backend would. */
export function stockCluster(
  details: ClusterDetails,
  options: StockAuthOptions,
): SuppliedCluster {
  const provider = stringAt(details.authMetadata, AUTH_PROVIDER_KEY) ?? '';
  const token = stringAt(details.authMetadata, 'serviceAccountToken');
  const name = details.name.trim();

  let credential: CredentialSource;
  if (provider === 'serviceAccount' && token) {
    credential = async () => ({ token });
  } else if (provider === 'serviceAccount' && options.pod) {
    // The pod's token goes to the pod's own cluster, whatever the URL says.
    return { name, connect: options.pod };
  } else if (provider === 'localKubectlProxy') {
    credential = async () => ({});
  } else if (CLOUD_PROVIDERS.includes(provider)) {
    credential = cloudCredential(provider, details, options);
  } else {
    credential = () => Promise.reject(new Error(whyUnusable(provider)));
  }

  const { url, caData, caFile, skipTLSVerify } = details;
  return {
    name,
    connect: async ({ refresh }) => ({
      url,
      skipTLSVerify,
      // The stock plugin prefers the file.
      ca: await readPem('CA certificate', caFile ? undefined : caData, caFile),
      ...(await credential(refresh)),
    }),
  };
}
