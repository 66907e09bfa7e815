import {
  DefaultAzureDevOpsCredentialsProvider,
  DefaultGithubCredentialsProvider,
  type ScmIntegrations,
} from '@backstage/integration';
import type { GitSettings } from '@capstan-gitops/backstage-plugin-capstan-node';

export type GitCredentials = () => Promise<{
  username?: string;
  password?: string;
}>;

/** The configured password, or else that of the integration of the remote's host. */
export function gitCredentials(
  { url, username, password }: GitSettings,
  integrations: ScmIntegrations,
): GitCredentials {
  if (password)
    return async () => ({ username: username ?? 'capstan', password });

  if (integrations.github.byUrl(url)) {
    const provider =
      DefaultGithubCredentialsProvider.fromIntegrations(integrations);
    return async () => ({
      username: 'x-access-token',
      password: (await provider.getCredentials({ url })).token,
    });
  }
  if (integrations.azure.byUrl(url)) {
    const provider =
      DefaultAzureDevOpsCredentialsProvider.fromIntegrations(integrations);
    return async () => ({
      username: 'capstan',
      password: (await provider.getCredentials({ url }))?.token,
    });
  }

  const gitlab = integrations.gitlab.byUrl(url)?.config;
  if (gitlab)
    return async () => ({ username: 'oauth2', password: gitlab.token });
  const cloud = integrations.bitbucketCloud.byUrl(url)?.config;
  if (cloud?.token) {
    const user = cloud.username ? 'x-bitbucket-api-token-auth' : 'x-token-auth';
    return async () => ({ username: user, password: cloud.token });
  }
  if (cloud)
    return async () => ({
      username: cloud.username,
      password: cloud.appPassword,
    });
  const server = integrations.bitbucketServer.byUrl(url)?.config;
  if (server?.token)
    return async () => ({
      username: username ?? 'x-token-auth',
      password: server.token,
    });

  const other =
    server ??
    (integrations.gitea.byUrl(url) ?? integrations.gerrit.byUrl(url))?.config;
  return async () => ({
    username: other?.username ?? 'capstan',
    password: other?.password,
  });
}
