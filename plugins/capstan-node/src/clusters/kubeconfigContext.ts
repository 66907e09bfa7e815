import {
  listAt,
  stringAt,
  stringMapAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';
import { resolve } from 'node:path';
import { cachedCredential, type CredentialSource } from './cachedCredential';
import { execCredential, type ExecLimits } from './execPlugin';
import { readPem, readText } from './files';
import type { ClusterConnection, SuppliedCluster } from './types';

interface KubeconfigContext {
  cluster: Fields;
  user: Fields;
  /** The folder of the kubeconfig, where relative paths start. */
  folder: string;
}

const textAt = (root: unknown, ...path: string[]) =>
  stringAt(root, ...path)?.trim() || undefined;

const flagAt = (root: unknown, ...path: string[]) =>
  /^(true|yes|on)$/i.test(textAt(root, ...path) ?? '');

const stringsAt = (root: unknown, ...path: string[]) =>
  listAt(root, ...path).map(item => (typeof item === 'string' ? item : ''));

function pemAt(fields: Fields, key: string, folder: string) {
  const file = textAt(fields, key);
  return readPem(
    key,
    textAt(fields, `${key}-data`),
    file && resolve(folder, file),
  );
}

function fromExecPlugin(
  { cluster, user, folder }: KubeconfigContext,
  ca: string | undefined,
  limits: ExecLimits,
): CredentialSource {
  const command = textAt(user, 'exec', 'command');
  if (!command) throw new Error("The kubeconfig's exec plugin has no command");
  const env = listAt(user, 'exec', 'env').map(entry => [
    textAt(entry, 'name') ?? '',
    stringAt(entry, 'value') ?? '',
  ]);
  const clusterInfo = {
    server: textAt(cluster, 'server'),
    'tls-server-name': textAt(cluster, 'tls-server-name'),
    'proxy-url': textAt(cluster, 'proxy-url'),
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    config: valueAt(
      listAt(cluster, 'extensions').find(
        entry => textAt(entry, 'name') === 'client.authentication.k8s.io/exec',
      ),
      'extension',
    ),
  };
  return execCredential(
    {
      // As in kubectl, a bare name is looked up on the PATH.
      command: /[\\/]/.test(command) ? resolve(folder, command) : command,
      args: stringsAt(user, 'exec', 'args'),
      env: Object.fromEntries(env),
      apiVersion:
        textAt(user, 'exec', 'apiVersion') ?? 'client.authentication.k8s.io/v1',
      cluster: flagAt(user, 'exec', 'provideClusterInfo')
        ? clusterInfo
        : undefined,
    },
    limits,
  );
}

function fromAuthProvider(user: Fields): CredentialSource {
  const name = textAt(user, 'auth-provider', 'name');
  // The client library runs the gcp and azure helpers synchronously, and
  // kubectl dropped both in 1.26.
  if (name !== 'oidc') {
    throw new Error(
      `The kubeconfig's auth-provider "${name}" is not supported; use an exec plugin`,
    );
  }
  // The library keeps refreshed tokens in this object.
  const config = stringMapAt(user, 'auth-provider', 'config');
  return cachedCredential(async () => {
    const { KubeConfig } = await import('@kubernetes/client-node');
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromClusterAndUser(
      { name, server: '', skipTLSVerify: false },
      { name, authProvider: { name, config } },
    );
    const options = {};
    await kubeConfig.applyToHTTPSOptions(options);
    const header = stringAt(options, 'headers', 'Authorization');
    if (!header) throw new Error('The oidc auth-provider gave no token');
    return {
      credential: { token: header.replace(/^Bearer /, '') },
      expiresAt: Date.now() + 60_000,
    };
  });
}

function headersOf(user: Fields): ClusterConnection['headers'] {
  const headers: ClusterConnection['headers'] = {};
  const username = textAt(user, 'username');
  if (username) {
    const pair = `${username}:${stringAt(user, 'password') ?? ''}`;
    headers.authorization = `Basic ${Buffer.from(pair).toString('base64')}`;
  }
  // Ignoring impersonation would read with more rights than the file asks for.
  const as = textAt(user, 'as');
  const uid = textAt(user, 'as-uid');
  const groups = stringsAt(user, 'as-groups');
  if (as) headers['impersonate-user'] = as;
  if (uid) headers['impersonate-uid'] = uid;
  if (groups.length > 0) headers['impersonate-group'] = groups;
  return headers;
}

/** Connects with the settings of one context. The files that it names are read each time. */
export function connectToContext(
  context: KubeconfigContext,
  limits: ExecLimits,
): SuppliedCluster['connect'] {
  const { cluster, user, folder } = context;
  let plugin: CredentialSource | undefined;

  return async ({ refresh }) => {
    const url = textAt(cluster, 'server');
    if (!url) throw new Error("The kubeconfig's cluster has no server");
    const tokenFile = textAt(user, 'tokenFile') ?? textAt(user, 'token-file');
    const token = tokenFile
      ? await readText(resolve(folder, tokenFile), 'token file')
      : textAt(user, 'token');
    const ca = await pemAt(cluster, 'certificate-authority', folder);
    if (!token && user.exec) plugin ??= fromExecPlugin(context, ca, limits);
    if (!token && user['auth-provider']) plugin ??= fromAuthProvider(user);
    const issued = await plugin?.(refresh);
    return {
      url,
      ca,
      token: issued?.token ?? token,
      cert: issued?.cert ?? (await pemAt(user, 'client-certificate', folder)),
      key: issued?.key ?? (await pemAt(user, 'client-key', folder)),
      tlsServerName: textAt(cluster, 'tls-server-name'),
      skipTLSVerify: flagAt(cluster, 'insecure-skip-tls-verify'),
      proxyUrl: textAt(cluster, 'proxy-url'),
      headers: headersOf(user),
    };
  };
}
